"""The two ways to learn a motif and to find it. No other module asks which one is running."""

from cavscan.dictionary import MethodName
from cavscan.methods.interface import Method
from cavscan.methods.profile.finder import ProfileFinder
from cavscan.methods.profile.learner import ProfileLearner
from cavscan.methods.window.finder import WindowFinder
from cavscan.methods.window.learner import WindowLearner

METHODS: dict[MethodName, Method] = {
    "profile": Method(ProfileFinder, ProfileLearner),
    "window": Method(WindowFinder, WindowLearner),
}

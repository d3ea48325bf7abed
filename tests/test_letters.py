import numpy as np

from cavscan import Trainer, read_examples
from cavscan.builder.lineup import GAP, line_up_letters
from cavscan.core import AMINO_ACIDS
from cavscan.dictionary.selection import Choice
from cavscan.records import letter_bits, to_letters


def test_letters_alone_place_a_segment_with_a_deletion_and_an_insertion():
    own = "MKWVTFCHLLYAPSDRGEWFRDHNCIEQMY"
    bits = np.where(np.eye(len(AMINO_ACIDS))[to_letters(own)], 3.6, -2).astype(np.float32)
    rows, hits = line_up_letters(bits, ["GGG" + own[:8] + own[11:20] + "PPPP" + own[20:]])
    assert rows.tolist() == [[*to_letters(own[:8]), GAP, GAP, GAP, *to_letters(own[11:])]]
    assert (hits.start[0], hits.matched[0]) == (3, 27)


def test_examples_that_are_not_embedded_teach_the_letters_and_leave_the_cavs(data):
    examples, trainer, gains = read_examples(data / "sh3.faa"), Trainer(threads=1), []
    for unseen in examples[2:]:
        known = examples[:2], [each for each in examples if each is not unseen]
        few, more = (trainer.train_selection([Choice(each, examples[:2])]).vectors for each in known)
        assert np.array_equal(few["signs"], more["signs"])
        before, after = (line_up_letters(letter_bits(each), [unseen.segment])[1].letter_score for each in (few, more))
        gains.append(after - before)
    assert np.mean(gains) > 3

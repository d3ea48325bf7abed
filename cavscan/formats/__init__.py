"""The text of each format that cavscan writes, and the way back from those that it reads again."""

from catalogue_examples import Example

import lalite


def loaded_answer(X, path):
    """What the model in a file says of the rows. A child process can import this by name."""
    return Example(None, X, None).answer(lalite.load(path))

"""Files joined end to end."""

import io

import treeviz


def test_a_repeated_header_over_mostly_words():
    part = "size,sky,play\n1,sun,no\n2,rain,no\n8,sun,yes\n9,rain,yes\n"
    tree = treeviz.fit(io.StringIO(part * 2))
    assert (tree.features, tree.root.counts) == (["size", "sky"], {"no": 4, "yes": 4})

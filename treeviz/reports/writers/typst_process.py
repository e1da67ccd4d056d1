"""A script that compiles one Typst template to PDF, from JSON on standard input to standard output.

Typst has a process of its own because its threads do not survive a fork, after which it would wait for them for
ever, and because Ctrl-C cannot stop it in ours.
"""

import sys

if __name__ == "__main__":
    packages, template, folder, version = sys.argv[1:]
    sys.path.append(packages)
    import typst

    with open(template, "rb") as file:  # noqa: PTH123  (importing pathlib would double the start-up)
        source = file.read()
    # A document needs the mathematical font that Typst carries, besides those in the folder.
    fonts, given = typst.Fonts(False, True, [folder]), {"given": sys.stdin.buffer.read().decode()}
    compiler = typst.Compiler(source, root=folder, font_paths=fonts, sys_inputs=given)
    made = compiler.compile(format="pdf", pdf_standards=[version], pdf_tags=False)  # type: ignore[list-item]
    assert isinstance(made, bytes)
    sys.stdout.buffer.write(made)

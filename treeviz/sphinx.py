"""The Sphinx extension: `extensions = ["treeviz.sphinx"]`."""

from treeviz.publish.sphinx import setup as setup

"""Checks the labels of Thoughts against a person's, for `inquiry labels`.

`sample.py` draws a blind sample from logs as a sheet, and `agreement.py` reads the filled-in sheet back.
Start with `export_sample`.

Other folders may use `sample.export_sample`, `sample.key_path`, `agreement.paired_labels`, `agreement.kappa`
and `agreement.confusion_table`.
"""

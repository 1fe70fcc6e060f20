"""Models apart from their study: labelling new rows, the model card, and the model file.

Start at `classifier`, which is what `onrecord.load` returns. The file is described in
docs/shipping.md.
"""

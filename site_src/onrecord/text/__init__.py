"""From texts to tokens and matrices. Whatever is learnt here is learnt from training rows."""

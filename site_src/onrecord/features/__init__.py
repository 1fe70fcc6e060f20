"""From tokens to matrices. Whatever is learnt here is learnt from training rows alone."""

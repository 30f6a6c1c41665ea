"""What a grid looks like when nothing is there: a background, and noise in which neighbours are alike.

border      a constant frame round a picture
bands       the cells as grids of one number each, with their known causes
margin      a scale on which the values are about normal
structure   gradients, vignettes, rows, columns, weaves and known causes
whitening   each cell as predicted from those before it
regression  one criterion chooses among the last two
latent      values behind counts, floors and classes
spread      spread that comes in patches
model       all of these, for one band
layout      surrogates: whole lattices drawn from the model
"""

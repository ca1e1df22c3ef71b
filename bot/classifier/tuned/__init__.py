"""The default recipe.

A text goes through `characters`, `tokens`, `lexicon` and `context` to `extraction`, whose feature ids `scoring` judges
by the formula in `likelihood`. `weighing` learns. `words` and `explaining` give the readable words.
"""

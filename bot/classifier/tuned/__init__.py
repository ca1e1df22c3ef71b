"""The default recipe. A text passes through characters, tokens, lexicon, context and extraction to scoring."""

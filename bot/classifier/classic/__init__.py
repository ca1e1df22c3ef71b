"""The classic recipes, on jieba's tokens: `textbook` and `bestwords`."""

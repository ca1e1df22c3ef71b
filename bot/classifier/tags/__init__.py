"""The recipe for tags and other labels by subject: Naive Bayes over words, helped by the sums of their vectors."""

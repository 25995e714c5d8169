from spellchecker import SpellChecker

from knowledge.watchlist.headlines import is_a_word, is_everyday_word


def test_words_are_the_spelling_checkers():
    theirs = SpellChecker(language="en")
    listed = [word for word in sorted(theirs)[::11] if word.isascii() and word.isalpha()]
    for word in (*listed, *(word[::-1].title() for word in listed)):
        assert (is_a_word(word), is_everyday_word(word)) == (word in theirs, theirs[word] >= 1000)

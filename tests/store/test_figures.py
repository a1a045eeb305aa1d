import pytest

from store.figures import measure, period

AMOUNT = "$5 million"


def located(text):
    """The last line is the sentence."""
    start = text.rindex(AMOUNT)
    return text.rfind("\n", 0, start) + 1, start, start + len(AMOUNT)


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("Orlo's net income doubled to $5 million.", "net"),
        ("Orlo earned $5 million, or 3 cents a share.", "net"),
        ("Orlo booked a $5 million operating loss on weak sales.", "operating"),
        ("Profit before tax came to $5 million.", "pretax"),
        ("Adjusted EBITDA reached $5 million.", "ebitda"),
        ("Excluding one-off items, Orlo earned $5 million, or 3 cents a share.", "adjusted"),
        ("Adjusted profit was $7 million, and net profit $5 million.", "net"),
        ("ADJUSTED MARGINS WIDEN Orlo's net profit was $5 million.", "net"),
        ("On a non-adjusted basis the net\u00a0loss was $5 million.", "net"),
        ("Profit sagged although revenue hit $5 million.", "total"),
        ("Orlo made a profit of $5 million.", "unknown"),
    ],
)
def test_the_measure_is_the_one_that_the_sentence_names(sentence, expected):
    assert measure(sentence, *located(sentence)[1:]) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Third-quarter profit was $5 million, against $4 million in the second quarter.", "q3"),
        ("The loss for the fourth quarter of fiscal 2020 was $5 million.", "q4"),
        ("Sales were $5 million in the first nine months of 2020.", "nine-months"),
        ("Orlo had sales of $5 million in 2020.", "year"),
        ("Orlo posts better-than-expected first-half profit\n\nSales were $5 million.", "half"),
        ("Orlo posts Q2 loss\n\nQuarterly sales were $5 million.", "q2"),
        ("Orlo posts Q4 loss\n\nThe full-year loss was $9 million.\nSales were $5 million.", "year"),
        ("Orlo cuts its full-year profit forecast\n\nSales were $5 million.", "unknown"),
        ("Orlo posts quarterly loss\n\nThird-quarter sales will be flat.\nSales were $5 million.", "quarter"),
        ("Profit fell from $2 million in the first quarter ended May 3.\nSales were $5 million.", "q1"),
    ],
)
def test_the_period_is_the_sentences_own_or_else_that_of_the_results_around_it(text, expected):
    first, start, end = located(text)
    assert period(text, (first, len(text)), start, end) == expected

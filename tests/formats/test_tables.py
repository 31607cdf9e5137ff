import pandas as pd

from vlparse_core.formats.tables import to_csv, to_latex, with_numbers


def test_figures_that_the_screen_shows_as_text_are_exported_as_numbers():
    rows = [
        {"Metric": "-1 to go", "B − A": "-1.5", "Interval": "-2.0 to +0.5", "DDA": "8.0 ± 1.5", "Scored": "12,000"},
        {"Metric": "2", "B − A": "+10.0", "Interval": "", "Recall": "50.0 (40.0–60.5)", "Scored": "3"},
    ]
    table = with_numbers(pd.DataFrame(rows))
    assert to_csv(table).splitlines() == [
        'Metric,B − A,"Interval, from","Interval, to",DDA,"DDA, deviation",Scored,Recall,"Recall, from","Recall, to"',
        "'-1 to go,-1.5,-2.0,0.5,8.0,1.5,12000,,,",
        "2,10.0,,,,,3,50.0,40.0,60.5",
    ]
    lines = to_latex(table).splitlines()
    assert lines[0] == r"\begin{tabular}{lrrrrrrrrr}"
    assert lines[4].startswith("-1 to go & $-$1.5 & $-$2.0 & 0.5 &")

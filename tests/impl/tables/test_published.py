"""Made-up rows, laid out as three well-known data sets are published."""

from pacproof.impl.tables.dataset import read_dataset

ADULT = """\
|1x3 Cross validator
31, Private, 120450, HS-grad, Female, 0, United-States, <=50K.
47, ?, 98003, 11th, Male, 7100, ?, >50K.
58, Local-gov, 301227, 7th-8th, Female, 0, Outlying-US(Guam-USVI-etc), >50K
22, Private, 54110, HS-grad, Male, 0, United-States, <=50K

"""
COMPAS = """\
id,name,dob,age_cat,race,priors_count,c_charge_desc,r_charge_degree,violent_recid,priors_count,days,two_year_recid
1,ann ames,1970-02-03,25 - 45,Other,0,"Battery, Simple",,,0,-1,0
3,bo best,1985-11-30,Less than 25,Caucasian,4,Grand Theft,(F3),,4,,1
4,cy cole,1961-07-09,25 - 45,Other,2,"Poss 3,4 MDMA",(M1),,2,0,1
"""
GERMAN = "A11 9 A34 1420 A93 61 1 \nA12 36 A32 6110 A92 25 2 \nA14 12 A34 2300 A93 44 1 \n"
GERMAN_NUMERIC = "   1   9   4  14   3  61   1 \n   2  36   2  61   2  25   2 \n   4  12   4  23   3  44   1 \n"


def read(tmp_path, text, *columns, **options):
    (tmp_path / "rows.data").write_text(text)
    dataset = read_dataset(tmp_path / "rows.data", *columns, **options)
    return dataset, {each.name: [str(each.levels[code]) for code in each.codes] for each in dataset.features}


def test_adult(tmp_path):
    dataset, columns = read(tmp_path, ADULT, 5, 8, no_header=True)
    assert (dataset.groups.names, dataset.y.tolist()) == (["Female", "Male"], [0, 1, 1, 0])
    assert columns["column_1"] == ["31.0", "47.0", "58.0", "22.0"]
    assert columns["column_2"] == ["Private", "", "Local-gov", "Private"]
    assert dataset.notes[0] == "Left out: 1 line of text above line 2."


def test_compas(tmp_path):
    dataset, columns = read(tmp_path, COMPAS, "race", "two_year_recid")
    assert (dataset.groups.names, dataset.y.tolist(), len(columns)) == (["Caucasian", "Other"], [0, 1, 1], 9)
    assert (columns["priors_count"], columns["days"]) == (["0.0", "4.0", "2.0"], ["-1.0", "nan", "0.0"])
    assert columns["c_charge_desc"][2] == "Poss 3,4 MDMA"


def test_german_credit(tmp_path):
    for text in GERMAN, GERMAN_NUMERIC:
        dataset, columns = read(tmp_path, text, 5, 7, no_header=True)
        assert (dataset.labels, dataset.y.tolist(), dataset.groups.codes.tolist()) == (("1", "2"), [0, 1, 0], [1, 0, 1])
        assert (len(columns), columns["column_2"]) == (5, ["9.0", "36.0", "12.0"])

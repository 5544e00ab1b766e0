import shutil

from montsweep.analysis import write_report
from montsweep.cli import main
from montsweep.store import read_rows
from montsweep.support.explanations import Explanations


def kept(folder):
    return [Explanations(folder).of(row["point"], row["fingerprint"]) for row in read_rows(folder)]


def test_explanations_outlive_the_points_folders(lab):
    lab.sweep("size = [1, 2]")
    lab.run()
    assert (lab.out / "explanations.json").read_text().count("All points have this paragraph.") == 1
    shutil.rmtree(lab.out / "points")
    lab.sweep("size = [1, 2, 3]")
    lab.run()
    assert [text.split()[0] for text in kept(lab.out)] == ["toy", "toy-n2", "toy-n3"]
    assert "toy-n2 has II=1." in write_report(lab.out).read_text()


def test_a_text_belongs_to_one_build_and_to_its_folder(lab):
    lab.sweep("size = 1")
    lab.run()
    shutil.move(lab.out / "points/toy/explanation.txt", lab.out)
    assert Explanations(lab.out).of("toy", "another build") == ""
    assert [Explanations(lab.out).of(point, None) for point in ("..", "../points/..", "x" * 300, "a\0")] == [""] * 4


def test_a_damaged_file_is_named(lab, capsys):
    lab.sweep("size = 1")
    lab.run()
    (lab.out / "explanations.json").write_text('{"format": 1, "paragraphs": [], "points": {"a": [0]}}')
    assert main(["report", str(lab.out)]) == 2
    assert "explanations.json is damaged" in capsys.readouterr().err

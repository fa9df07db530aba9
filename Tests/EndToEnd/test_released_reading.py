"""What the released program failed to find, and stored as a fact, is looked for again."""

from harness.couple import visit
from harness.library import DIGITISED, exif, office_documents
from harness.pictures import encoded, quarters
from harness.run import select
from harness.viewing import give


def test_wrong_records_are_read_again_and_the_released_program_uses_ours(world, program, old_couple):
    ana, ben = old_couple
    files = {
        "scan.jpg": encoded(quarters(), "JPEG", exif=exif(DIGITISED)),
        "a.docx": office_documents("marguerite")["a.docx"],
    }
    with visit(ana, ben) as (anas, _):
        give(anas, world.folder / "given", files)
        assert not anas.items("--taken 2019")
        assert not select(anas.do("search marguerite"), "item")
    ana.program = program
    with visit(ana, ben) as (anas, _):
        assert list(anas.items("--taken 2019")) == ["scan.jpg"]
        assert select(anas.do("search marguerite"), "item", name="a.docx")
        anas.do("date 1987 scan.jpg")
    with visit(ben, ana) as (bens, anas):
        assert select(bens.do("search marguerite"), "item", context="The marguerite lease")
        bens.do("verify")
        assert list(anas.items("--taken 1987")) == ["scan.jpg"]

import pytest

from inkdex import Archive, UsageError


def test_render_takes_a_box_of_four_numbers(fresh, letters):
    assert fresh.render(letters / "a1.png", box=(10, 10, 30, 20)).size == (30, 20)


@pytest.mark.parametrize("wrong", [{"box": (1, 2)}, {"side": 0}, {"page": "one"}, {"page": 2}])
def test_render_refuses_wrong_arguments(letters, wrong):
    with pytest.raises(UsageError):
        Archive(passwords=None).render(letters / "a1.png", **wrong)

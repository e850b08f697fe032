from geoloupe_training.splits import part_of

GROUPS = [f"block_{number}" for number in range(800)]


def test_a_test_image_never_reaches_training_or_validation() -> None:
    assert {part_of("pool-cannes", "test", group) for group in GROUPS} == {"test"}
    assert part_of("aerial-cars", "test", "kit_b") == "test"


def test_about_one_group_in_eight_is_held_out() -> None:
    parts = [part_of("pool-cannes", "train", group) for group in GROUPS]
    assert 70 < parts.count("validation") < 130


def test_a_set_with_few_groups_holds_out_the_named_one() -> None:
    parts = [part_of("aerial-cars", "train", group) for group in ("kit_a", "kit_b", "minsk_a")]
    assert parts == ["train", "validation", "train"]

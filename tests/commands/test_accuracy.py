"""A quick part of the accuracy simulation: the first draws of each scene."""

import sys

import pytest
from program import PROJECT

sys.path.append(str(PROJECT / "tests/accuracy"))
from scenes import all_scenes, draw

DRAWS = 2


@pytest.mark.parametrize("scene", all_scenes(), ids=lambda scene: scene.name)
def test_no_scene_is_wrong_in_silence(scene):
    for number in range(DRAWS):
        is_right, warned = draw(scene, number)
        assert is_right or warned, f"draw {number} is wrong without a warning"
        assert scene.flaw or not warned, f"draw {number} is clean, and yet warned of"

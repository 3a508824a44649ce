from stubs import stubs


def test_the_stubs_name_what_the_packages_offer():
    for path, text in stubs().items():
        assert path.read_text(encoding="utf-8") == text, "run python tests/stubs.py"

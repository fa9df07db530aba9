"""Drives the real program: machines, their running commands, terminals and test hosts."""

import pytest

pytest.register_assert_rewrite("harness.couple", "harness.machine", "harness.run", "harness.terminal")

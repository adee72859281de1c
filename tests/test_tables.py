"""CSV files, Parquet files and DataFrames."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from helpers import assert_same, datasets, pairs, train
from hypothesis import given
from hypothesis import strategies as st

import offrl_lab as orl
from offrl_lab.cli import main

CLEAN = """episode,step,obs_0,obs_1,action,reward,terminated
7,0,0.0,5.5,0.25,1.5,0
7,1,1.0,6.5,-0.5,2,1
3,0,10.0,7.5,0.75,3,0
3,1,11.0,8.5,1.0,4,0
"""
HEADER, *LINES = CLEAN.splitlines()


@pytest.fixture
def load(tmp_path):
    def load(text, **options):
        (tmp_path / "log.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
        return orl.load(tmp_path / "log.csv", **options)

    return load


def table(header, *lines):
    return "\n".join([header, *lines])


def test_a_clean_file(load):
    data = load(CLEAN)
    assert data.observations.tolist() == [[0, 5.5], [1, 6.5], [10, 7.5], [11, 8.5]]
    assert data.actions.ravel().tolist() == [0.25, -0.5, 0.75, 1]
    assert data.returns.tolist() == [3.5, 7] and data.terminated.tolist() == [True, False]


EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
SAME = {
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": EUROPEAN,
    "quoted decimal commas": re.sub(r"(-?\d+)\.(\d+)", r'"\1,\2"', CLEAN),
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": CLEAN.replace(",", "   "),
    "padded": CLEAN.replace(",", " , "),
    "all quoted": re.sub(r"[^,\n]+", r'"\g<0>"', CLEAN),
    "byte-order mark": "\ufeff" + CLEAN,
    "windows": CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "title": "Pump log, hall 2\n\n" + CLEAN,
    "padded title": "Pump log;;;;;;\nExported;2024;;;;;\n;;;;;;\n" + EUROPEAN,
    "excel's hint": "sep=;\n" + EUROPEAN,
    "numpy's header": "# " + CLEAN,
    "capitals": CLEAN.upper().replace("OBS_", "Obs "),
    "blank rows": CLEAN.replace("\n", "\n\n,,,,,,\n  \n"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "blank first column": "," + CLEAN.replace("\n", "\n,"),
    "words for flags": CLEAN.replace(",0\n", ",FALSE\n").replace(",1\n", ",Yes\n"),
    "blank flags": CLEAN.replace(",0\n", ",\n"),
    "text ids": CLEAN.replace("\n7", "\nMon").replace("\n3", "\nTue"),
    "interleaved": table(HEADER, *(LINES[i] for i in (1, 2, 3, 0))),
    "pandas' index": table("," + HEADER, *(f"{i},{line}" for i, line in enumerate(LINES))),
    "no ids": re.sub(r"(?m)^\w+,", "", CLEAN),
    "json vectors": re.sub(r"(?m)^(\d,\d),([^,]+,[^,]+)", r'\1,"[\2]"', CLEAN).replace(
        "obs_0,obs_1", "state"
    ),
    "numpy vectors": re.sub(r"(?m)^(\d,\d),([^,]+),([^,]+)", r'\1,"[ \2\n \3]"', CLEAN).replace(
        "obs_0,obs_1", "state"
    ),
    "columns out of order": re.sub(r"(?m)^(\w+,\w+),([^,]+),([^,]+)", r"\1,\3,\2", CLEAN),
}


@pytest.mark.parametrize("text", SAME.values(), ids=SAME)
def test_files_as_people_save_them_give_the_same_data(load, text):
    assert_same(load(text), load(CLEAN))


@pytest.mark.parametrize(
    "text, message",
    [
        (CLEAN.replace("6.5", "six"), "Row 3 of the column 'obs_1' has 'six'"),
        ("Title\n\n" + EUROPEAN.replace("8,5", "?"), "Row 7 of the column 'obs_1' has '\\?'"),
        (CLEAN.replace("6.5", ""), "Row 3 of the column 'obs_1' is empty"),
        (CLEAN.replace("6.5", "inf"), "Row 3 of the column 'obs_1' has inf"),
        (CLEAN.replace("6.5", "(6.5)"), "Row 3 of the column 'obs_1'"),
        (CLEAN.replace("0.25,1.5", ","), "Row 2 of the column 'action' is empty"),
        (CLEAN.replace(",2,1", ",2,2"), "Row 3 of the column 'terminated' has 2"),
        (CLEAN[:-5], "Row 5 of the column 'reward' is empty"),
        (CLEAN.replace("6.5", "6,5"), "do not line up.*line 3"),
        (CLEAN.replace("5.5", "5,5"), "more cells than its header"),
        (CLEAN + LINES[-1], "Row 6 of the column 'step' repeats the step of row 5"),
        (CLEAN + "Total,,,,,10.5,", "Row 6 .* is a total"),
        (table(HEADER, ",,m,m,kW,EUR,", *LINES), "Row 2 of the column 'episode' is empty"),
        (table("ep,obs,act", "1,0,0", "2,0,0", "1,0,0"), "Row 4.*returns to an earlier episode"),
        (table("t,obs,act", "3,0,0", "2,0,0", "1,0,0", "0,0,0"), "runs backwards"),
        (table("obs;act", "1,250;0", "2,500;1"), "could mark decimals or thousands"),
        (table("obs,act,reward,Reward", "1,0,1,2"), "could each be the rewards"),
        (table("level,valve", "1,2"), "Cannot tell which.*columns=.*level, valve"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
        (HEADER, "no rows of numbers"),
        ("<html>503</html>", "not a table"),
        ("", "not a table"),
    ],
)
def test_what_is_wrong_or_ambiguous_is_named(load, text, message):
    with pytest.raises(orl.InputError, match=message):
        load(text)


def test_the_decimal_mark_can_be_stated(load):
    text = table("obs;act", "1,250;0", "2,500;1")
    assert load(text, decimal=",").observations.ravel().tolist() == [1.25, 2.5]
    assert load(text, decimal=".").observations.ravel().tolist() == [1250, 2500]


@pytest.mark.parametrize("cells", [("1,250.5", "2,500"), ("1.250,5", "2.500")])
def test_a_number_with_both_marks_settles_which_is_which(load, cells):
    data = load(table("obs;act", *(f"{cell};0" for cell in cells)))
    assert data.observations.ravel().tolist() == [1250.5, 2500]


def test_unusual_names_from_python_and_the_shell(load, tmp_path, capsys):
    text = table("Level (m),Flow 1,Flow 2,Valve,Profit,Note", "1,2,3,0.5,9,ok", "4,5,6,0.1,1,")
    columns = {"observations": ["flow *", "level (m)"], "action": "VALVE", "reward": "Profit"}
    data = load(text, columns=columns)
    assert data.observations[0].tolist() == [2, 3, 1] and "not read: Note" in data.notes[0]
    options = ["--columns", "obs=0,1,2", "--columns", "actions=valve", "--columns", "reward=profit"]
    assert main(["info", str(tmp_path / "log.csv"), "--json", *options]) == 0
    assert json.loads(capsys.readouterr().out)["mean_return"] == 10
    with pytest.raises(orl.InputError, match="Did you mean 'Valve'"):
        load(text, columns=columns | {"action": "valv"})


def test_a_file_from_savetxt_needs_its_columns_numbered(tmp_path):
    np.savetxt(tmp_path / "log.txt", [[0, 5, 0.5, 1, 0], [1, 6, 0.25, 2, 0], [2, 7, 0, 3, 0]])
    with pytest.raises(orl.InputError, match="number them from 0, with columns="):
        orl.load(tmp_path / "log.txt")
    roles = {"observations": [0, 1], "actions": 2, "rewards": 3, "terminals": 4}
    data = orl.load(tmp_path / "log.txt", columns=roles)
    assert (data.returns.tolist(), data.terminated.tolist()) == ([6], [False])


@pytest.mark.parametrize("ids", [True, False])
def test_a_row_with_only_a_state_closes_its_episode(load, ids):
    text = table("ep,obs,act,r,done", "1,0,0,1,0", "1,1,,,1", "2,10,1,1,0", "2,11,0,1,0", "2,12,,,")
    data = load(text if ids else re.sub(r"(?m)^\w+,", "", text))
    assert pairs(data) == [(0, 1), (10, 11), (11, 12)] and data.terminated.tolist() == [True, False]


def test_next_observations_pair_up_by_name_and_reveal_ends(load):
    rows = ("0,5,0,6,1", "1,6,1,7,2", "10,5,0,6,11")
    data = load(table("state_x,state_v,action,next_state_v,next_state_x", *rows))
    assert pairs(data) == [(0, 1), (1, 2), (10, 11)] and data.n_episodes == 2


def test_missing_rows_never_become_a_transition(load):
    data = load(table("ep,t,obs,act", *(f"1,{t / 10},{t},0.5" for t in (0, 1, 2, 5, 6))))
    assert pairs(data) == [(0, 1), (1, 2), (5, 6)] and "before row 5" in " ".join(data.notes)


def test_missing_rows_neither_end_an_episode_nor_hide_its_time_out(load):
    steps = [(1, 0), (1, 1), (1, 4), (1, 5), (2, 0), (2, 1), (2, 2), (2, 4)]
    data = load(
        table("ep,t,obs,act", *(f"{e},{t},0,0" for e, t in steps)), ends="terminated", time_limit=6
    )
    assert data.terminated.tolist() == [False, False, False, True]


def test_a_step_may_be_a_time_that_reads_only_one_way(load):
    text = table("t,obs,act", *(f"2024-03-01 09:{m}0,{m},0" for m in (0, 1, 2, 5)))
    assert pairs(load(text)) == [(0, 1), (1, 2)]
    with pytest.raises(orl.InputError, match=r"Row 2.*Write times as 2024-03-14"):
        load(text.replace("2024-03-01", "01/03/2024"))


def test_how_episodes_ended_can_be_stated(load):
    text = table("ep,obs,act", "1,0,0", "2,0,0", "2,1,0")
    assert not load(text).terminated.any() and "ends='terminated'" in " ".join(load(text).notes)
    assert load(text, ends="terminated", time_limit=2).terminated.tolist() == [True, False]
    whole = load(table("obs,act", "0,0", "1,0"), ends="terminated")
    assert whole.terminated.all() and "cut off" not in " ".join(whole.notes)
    with pytest.raises(orl.InputError, match="this one has them"):
        load(CLEAN, ends="terminated")


def test_whole_number_actions_are_choices_unless_they_look_like_amounts(load):
    few, many = (table("obs,act", "0,0.0", f"1,{top}") for top in (2, 100))
    assert load(few).spaces.discrete and not load(many).spaces.discrete
    assert not load(few, actions="continuous").spaces.discrete
    assert load(many, actions="discrete").spaces.sizes == (1, 101)


def test_a_log_without_rewards_can_only_be_cloned_until_it_is_relabelled(load):
    data = load(table("obs,act", "0,0.5", "1,0.25"))
    assert train("bc", data, steps=2).run.steps == 2
    for name in ("cql", "dt", "percent_bc"):
        with pytest.raises(orl.InputError, match=f"{name} needs rewards"):
            train(name, data)
    assert train("cql", orl.transforms.relabel(data, lambda s, a, r: s[:, 0]), steps=2).run.steps


def test_an_empty_vector_is_named():
    with pytest.raises(orl.InputError, match="Row 0 of the column 'obs'"):
        orl.load(pd.DataFrame({"obs": [[], []], "act": [0, 1]}))


def test_data_that_does_not_fit_the_task(load):
    with pytest.raises(orl.InputError, match=r"shape \(2,\), but the task's have \(3,\)"):
        load(CLEAN, env="Pendulum-v1")


@given(datasets(), st.sampled_from(["frame", "log.csv", "log.parquet"]), st.randoms())
def test_any_dataset_comes_back_from_a_shuffled_table(tmp_path_factory, data, kind, random):
    steps, ids = data.transitions(), np.repeat(np.arange(data.n_episodes), data.lengths)
    frame = pd.DataFrame(
        {"episode": ids, "step": data.timesteps(), "obs": list(steps.observations)}
    )
    frame = frame.assign(action=steps.actions[:, 0], reward=steps.rewards, terminal=steps.terminals)
    frame = frame.assign(next_obs=steps.next_observations[:, 0])
    source = frame.iloc[np.lexsort(([random.random() for _ in ids], ids))].set_index("episode")
    if kind != "frame":
        path = tmp_path_factory.mktemp("table") / kind
        getattr(source, f"to_{path.suffix[1:]}")(path)
        source = path
    assert_same(orl.load(source, actions="continuous"), data)


def test_the_report_counts_lengths_rewards_and_saturation(load):
    data = load(table("ep,obs,act,r", "1,0,-1.5,0", "1,0,0.5,0", "1,0,0.25,3", "2,0,2.5,0"))
    facts = data.summary()
    assert (facts["shortest"], facts["longest"], facts["rewarded_share"]) == (1, 3, 0.25)
    assert "50.0% of values are at a bound" in repr(data)

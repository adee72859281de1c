"""Each algorithm on problems small enough to solve on paper."""

import math
from dataclasses import replace

import numpy as np
import pytest
import torch
from helpers import ALGORITHMS, DISCRETE, episodes, rows, train

import offrl_lab as orl
from offrl_lab import algorithms
from offrl_lab.data.batches import Steps
from offrl_lab.nets.critics import TwinCritic

UNIT_ACTIONS = "MountainCarContinuous-v0"  # lends its bounds of -1 and 1
VALUE_METHODS = {
    "sac": {},
    "cql": {"penalty": 0.1, "reward_scale": 1, "temperature": None, "clone_share": 0},
    "td3bc": {},
    "iql": {"reward_scale": 1},
    "fisher_brc": {"reward_bonus": 0, "penalty": 0.001},
}


def bandit(actions, rewards, **options):
    """One state, and episodes of one step."""
    states, ends = np.zeros((len(actions), 2)), np.ones(len(actions))
    return rows(states, actions=actions, rewards=rewards, terminals=ends, **options)


def choice(agent, **options):
    return agent.predict([[0, 0]], **options).item()


def spread():
    """Actions all over [-1, 1], of which 0.5 is the best."""
    actions = np.linspace(-1, 1, 201)
    return bandit(actions, 20 - 20 * np.abs(actions - 0.5))


def batch_of(count, actions=1):
    zeros = torch.zeros(count, 2)
    return Steps(zeros, torch.zeros(count, actions), zeros[:, 0], zeros, zeros[:, 0])


@pytest.mark.parametrize("name", ["bc", "bc_transformer"])
def test_cloning_learns_the_mean_and_a_mixture_the_commoner_mode(name):
    actions = np.random.default_rng(0).normal([-0.6] * 30 + [0.6] * 70, 0.05)
    data = bandit(actions, np.zeros(100), env=UNIT_ACTIONS)
    assert choice(train(name, data, steps=200)) == pytest.approx(0.24, abs=0.06)
    mixture = train(name, data, steps=200, head="mixture")
    assert choice(mixture) == pytest.approx(0.6, abs=0.06)


@pytest.mark.parametrize("name", ["percent_bc", "dt", *VALUE_METHODS])
def test_methods_that_use_rewards_find_the_best_action(name):
    steps = 1500 if name in ("fisher_brc", "td3bc") else 500
    agent = train(name, spread(), steps=steps, **VALUE_METHODS.get(name, {}))
    assert choice(agent) == pytest.approx(0.5, abs=0.15)


def test_dt_fails_on_request():
    assert choice(train("dt", spread(), steps=300), target_return=-4) == pytest.approx(
        -0.7, abs=0.15
    )


@pytest.mark.parametrize("name", DISCRETE)
def test_discrete_actions(name):
    data = bandit([3] * 60 + [4] * 20 + [5] * 20, [0] * 60 + [10] * 20 + [1] * 20)
    agent = train(name, data, steps=300)
    assert agent.act([0, 0]) == (3 if name in ("bc", "bc_transformer") else 4)


@pytest.mark.parametrize("name", [*VALUE_METHODS, "discrete"])
def test_a_time_out_is_backed_up_and_a_termination_is_not(name):
    """Two states pay 10 and lead to themselves. One terminates; the other only times out."""
    states = np.tile([0.0, 1.0], 100)
    actions = np.random.default_rng(0).uniform(-1, 1, 200)
    settings = VALUE_METHODS.get(name, {"penalty": 0.1})
    if name == "discrete":
        name, actions = "cql", (actions > 0).astype(int)
    flags = dict(terminals=states == 0, timeouts=states == 1)
    data = rows(states, actions=actions, rewards=[10] * 200, next_observations=states, **flags)
    agent = train(name, data, steps=600, discount=0.5, tau=0.1, critic_rate=5e-3, **settings)
    q = agent.q_values(data.observations, data.actions)
    assert q[0::2].mean() == pytest.approx(10, abs=1.5)
    assert q[1::2].mean() == pytest.approx(10 / (1 - 0.5), abs=2.5)


@pytest.mark.parametrize(
    "name, settings, stays",
    [
        ("sac", {}, False),
        ("cql", {"penalty": 0}, False),
        ("cql", {}, True),
        ("cql", {"gap_limit": -1}, True),
        ("td3bc", {"alpha": 100}, False),
        ("td3bc", {"alpha": 0.25}, True),
        ("iql", {}, True),
        ("fisher_brc", {"penalty": 1}, True),
    ],
)
def test_each_restraint_keeps_the_policy_near_the_data(name, settings, stays):
    """Only actions near 0 were tried, and among them more is better."""
    actions = np.random.default_rng(0).normal(0, 0.1, 400).astype(np.float32)
    data = bandit(actions, 10 + 10 * actions, env=UNIT_ACTIONS)
    action = choice(train(name, data, steps=500, layer_norm=False, schedule="constant", **settings))
    assert -0.1 < action < 0.4 if stays else action > 0.4, action


@pytest.mark.parametrize("name", ALGORITHMS)
@pytest.mark.parametrize("preset", ["quick", "paper"])
def test_actions_at_the_bounds_keep_every_preset_finite(name, preset):
    data = bandit(np.array([[1], [-1], [0]], np.float32), [0, 1, 2])
    offline = {"rounds": 0} if name in ("odt", "ondefog") else {}
    agent = orl.train(name, data, preset=preset, steps=4, batch_size=8, progress=False, **offline)
    assert all(weights.isfinite().all() for weights in agent.algorithm.parameters())
    assert -1 <= choice(agent) <= 1


def test_cqls_uniform_proposals_cover_the_whole_range():
    cql = train("cql", bandit(np.eye(3), [0, 1, 2]), steps=1, proposals=10).algorithm
    rivals, log_density = cql.propose(batch_of(1000, actions=3))
    assert rivals.shape == (30, 1000, 3)
    assert rivals[:10].min() < -0.99 and rivals[:10].max() > 0.99
    assert log_density[:10].unique().item() == pytest.approx(-3 * math.log(2))


def test_cqls_gap_estimates_the_integral_of_exp_q():
    cql = train("cql", spread(), steps=100).algorithm
    cql.config = replace(cql.config, proposals=3000)
    grid = torch.linspace(-1, 1, 2001)
    with torch.no_grad():
        q = cql.critic(torch.zeros(2001, 2), grid[:, None])
        gap = cql.critic_loss(batch_of(4))[1]["gap"]
    exact = (torch.trapezoid(q.exp(), grid).log() - q[:, 1000]).mean()
    assert gap.item() - math.log(3 * 3000) == pytest.approx(exact.item(), abs=0.25)


@pytest.mark.parametrize("limit, grows", [(-50, True), (50, False)])
def test_the_lagrange_multiplier_grows_only_while_the_gap_is_over_its_limit(limit, grows):
    cql = train("cql", spread(), steps=20, gap_limit=limit).algorithm
    assert (cql.log_multiplier.item() > 1) == grows


def test_cql_does_not_depend_on_the_units_of_the_reward():
    data = spread()
    agents = [
        train("cql", orl.transforms.relabel(data, lambda o, a, r, c=unit: c * r), steps=20)
        for unit in (1, 1024)
    ]
    assert choice(agents[0]) == choice(agents[1])
    small, large = (agent.q_values(data.observations, data.actions) for agent in agents)
    np.testing.assert_allclose(1024 * small, large, rtol=1e-5)


def test_cql_begins_by_cloning_and_then_stops():
    data = bandit(np.full(50, 0.4), np.ones(50), env=UNIT_ACTIONS)
    cloned = train("cql", data, steps=200, clone_share=0.999)
    peak = cloned.algorithm.target.net.peak(torch.zeros(1, 2)).item()
    assert [choice(cloned), peak] == pytest.approx([0.4, 0.4], abs=0.02)
    history = train("cql", data, steps=10, clone_share=0.3).history
    assert history.cloning_loss.notna().tolist() == history.gap.isna().tolist()
    assert history.cloning_loss.dropna().index.tolist() == [1, 2, 3]


def test_cqls_temperature_stays_where_it_is_put_or_else_adapts():
    fixed, free = (train("cql", spread(), steps=20, temperature=t).algorithm for t in (0.5, None))
    assert fixed.log_temperature.exp().item() == pytest.approx(0.5) and free.log_temperature != 0


def test_a_peaked_critic_values_many_actions_as_it_would_one_at_a_time():
    critic = train("cql", spread(), steps=5).algorithm.critic
    states, actions = torch.randn(4, 2), torch.linspace(-1, 1, 12).view(3, 4, 1)
    singly = torch.stack([critic(states, each) for each in actions], 1)
    torch.testing.assert_close(critic(states, actions), singly)
    peak, steepness = critic.peak(states), critic.log_steepness.exp()
    fall = TwinCritic.forward(critic, states, peak + 0.5) - critic(states, peak + 0.5)
    torch.testing.assert_close(fall, (0.25 * steepness).expand(2, 4))


def test_td3bcs_actor_ignores_the_scale_of_the_critic():
    td3bc, batch = train("td3bc", spread(), steps=10).algorithm, batch_of(8)
    before = td3bc.actor_loss(batch)[0].item()
    with torch.no_grad():
        for weights in td3bc.critic.nets[0][-1].parameters():
            weights *= 1000
    assert td3bc.actor_loss(batch)[0].item() == pytest.approx(before, rel=1e-4)


def test_iqls_value_is_the_expectile():
    data = bandit([-1.0, 1.0] * 50, [0, 10] * 50)
    iql = train("iql", data, steps=600, expectile=0.8, reward_scale=1, tau=0.2).algorithm
    assert iql.next_value(torch.zeros(1, 2)).item() == pytest.approx(8, abs=0.5)


def test_iql_records_its_reward_scale_and_leaves_the_data_alone():
    data = episodes([[100], [600]])
    assert train("iql", data, steps=1).config.reward_scale == 2
    assert data.returns.tolist() == [100, 600]


def test_fisher_brc_freezes_its_behaviour_model_after_the_first_stage():
    seen = []

    def probe(agent):
        nets = agent.algorithm
        seen.append([net[0].bias.sum().item() for net in (nets.behaviour_net, nets.actor)])
        return {}

    train("fisher_brc", spread(), steps=40, behaviour_share=0.5, evaluations=4, probe=probe)
    assert (np.diff(seen, axis=0) != 0).tolist() == [[True, False], [False, True], [False, True]]


@pytest.mark.parametrize("of, kept", [("steps", [9]), ("episodes", [9, 6])])
def test_percent_bc_counts_steps_or_episodes(of, kept):
    kind, data = algorithms.lookup("%BC"), episodes([[3] * 3, [2] * 3, [1], [0]])
    assert kind.prepare(kind.Config(fraction=0.5, of=of), data)[1].returns.tolist() == kept


def test_continuous_only_methods_name_the_alternatives():
    with pytest.raises(orl.InputError, match="For discrete ones, use: bc"):
        orl.train("td3bc", bandit([0, 1], [0, 1]))

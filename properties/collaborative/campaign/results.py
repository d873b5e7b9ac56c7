"""What a campaign's report says of the players."""

from pacproof.impl.instance import Instance
from pacproof.properties.campaign.results import campaign_report
from pacproof.properties.campaign.tally import Tally
from pacproof.properties.collaborative.campaign.trials import PlayerTrials
from pacproof.results import Report
from pacproof.spec.results.coverage import coverage_items


def players_report(trials: PlayerTrials, tally: Tally, learner: str | None) -> Report:
    problem, schedule = trials.problem, trials.schedule
    worst = max((result.error for result in tally.results if result.error is not None), default=None)
    seen = "" if worst is None else f"; the worst error in any run was {worst:.4g}"
    notes = [
        f"This is about these {problem.k:,} players alone. OPT is {problem.opt:.4g}, and the guarantee is "
        f"{trials.bound:.4g}{seen}."
    ]
    if tally.unclear:
        notes.append(
            f"In {tally.unclear:,} runs the error of random labels was too near the guarantee to tell, and they count "
            "against either verdict. Return the probability of label 1, and errors are exact."
        )
    if schedule.algorithm.reconstructed:
        notes.append(f"† {schedule.algorithm.reconstructed}.")
    notes += () if isinstance(problem, Instance) else problem.dataset.notes
    data = {"algorithm": schedule.name, "learner": learner, "opt": problem.opt, "bound": trials.bound}
    who = learner or f"{'tuned ' * schedule.tuned}{schedule.name}"
    return campaign_report(tally, who, trials.seed, coverage_items(schedule), notes, data | {"worst_error": worst})

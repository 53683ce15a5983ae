# make ground-gate [BASE=HEAD] [CAND=WORKTREE] [SUITE=] [CLASS=] [INTENDED=] [INTENDED_WITHIN=] [ANY_COUNTS=]
#                  [EXPECT=] [ACCEPT=] [ONLY=] [JOBS=] [REPO=] [GATE_ARGS=]
.PHONY: ground-gate
ground-gate:
	@ground-gate run --base "$${BASE:-HEAD}" --cand "$${CAND:-WORKTREE}" \
		$${SUITE:+--suite "$$SUITE"} $${CLASS:+--class "$$CLASS"} \
		$${INTENDED:+--intended "$$INTENDED"} $${INTENDED_WITHIN:+--intended-within "$$INTENDED_WITHIN"} \
		$${ONLY:+--only "$$ONLY"} $${ANY_COUNTS:+--any-counts="$$ANY_COUNTS"} $${JOBS:+--jobs "$$JOBS"} \
		$${EXPECT:+--expect "$$EXPECT"} $${ACCEPT:+--accept "$$ACCEPT"} \
		$${REPO:+--repo "$$REPO"} $(GATE_ARGS)

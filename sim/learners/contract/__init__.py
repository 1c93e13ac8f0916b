"""This is the contract between a learner and the engine. Read `Learner`, in base.py, first."""

"""One run can mislead, so Watch and Compare train each board's set-up on many seeds.

Start with seeds.py. sampler.py trains the seeds, and verdicts.py puts the results into words.
"""

"""The digests by which a build tells that a transform was edited.

When in doubt they differ: a needless job costs time, but a missed edit leaves a wrong result.
"""

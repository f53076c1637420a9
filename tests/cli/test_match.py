import json

from tests.support.manifests import condition, pipeline

FILE = {"bucket": "lake", "fileKey": "incoming/a.csv", "customTags": ["qc"]}


def test_match_says_why_and_exits_with_1_for_a_no(headrace, tmp_path):
    rules = condition([("sourceId", "is", "lab")], [("filePath", "ends with", ".csv")])
    (manifest := tmp_path / "p.yaml").write_text(
        json.dumps(pipeline(uri="s3://lake/incoming", triggerCondition=rules))
    )
    assert headrace("match", manifest, "-", stdin=json.dumps({"inputFile": FILE})).stdout.startswith(
        "It matches."
    )
    said = headrace(
        "match", manifest, "-", stdin=json.dumps(FILE | {"fileKey": "incoming/a.txt"}), expect=1
    ).stdout
    assert 'fails: filePath ends with ".csv" (the file has "/incoming/a.txt")' in said
    assert (
        "bucket: is required" in headrace("match", manifest, "-", stdin='{"fileKey": "k"}', expect=2).stderr
    )

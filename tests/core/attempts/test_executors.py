"""A Spark driver whose executors cannot be created, or cannot start."""

from datetime import datetime

import pytest

from headrace.core.attempts.executors import refusal_in
from headrace.core.attempts.jobs import Evidence, observe
from tests.core.attempts.test_attempts import EARLY, JOB, MIDDLE, NOW, RUNNING, pod

LINE = (
    "io.fabric8.kubernetes.client.KubernetesClientException: Failure executing: POST at:"
    " https://10.0.0.1/api/v1/namespaces/a/pods. Message: {}. Received status: Status(apiVersion=v1)\n"
)


@pytest.mark.parametrize(
    ("message", "shown", "reason"),
    [
        ('pods "a-exec-7" is forbidden: exceeded quota: one', "exceeded quota: one", "QuotaFull"),
        ('pods "a-exec-7" is forbidden: violates PodSecurity', "violates PodSecurity", "PodRefused"),
        (
            'admission webhook "mesh" denied the request',
            'admission webhook "mesh" denied the request',
            "PodRefused",
        ),
    ],
)
def test_the_last_refusal_in_the_log_holds_the_attempt_under_the_start_deadline(message, shown, reason):
    refusal = refusal_in(LINE.format("an older one") + LINE.format(message) + "\tat a.b.C\n", NOW)
    live = observe(Evidence(JOB, pod(RUNNING), refusal=refusal), NOW)
    assert (live.waiting, live.reason) == (f"Spark's executors are refused: {shown}", reason)
    assert (live.running, live.starting_since) == (True, NOW)
    assert refusal_in("WARN Initial job has not accepted any resources", NOW) is None


@pytest.mark.parametrize(
    "message",
    [
        "Forbidden! User it doesn't have permission. the policy says no.\n\tat a.b.C\n",
        "Forbidden!Configured service account doesn't have access. Service account may have been revoked."
        ' pods "a-exec-7" is forbidden: the policy says no.\n',
        "the policy\n\n  says no\n. Received status: Status(apiVersion=v1)\n",
    ],
)
def test_spark_3s_words_and_a_message_of_several_lines_are_read_too(message):
    found = refusal_in(LINE.partition("{}")[0] + message, NOW)
    assert found.waiting == "Spark's executors are refused: the policy says no"


def test_the_start_deadline_applies_to_an_executors_image_and_not_to_its_wait_for_a_node():
    no_image = pod({"waiting": {"reason": "ImagePullBackOff"}}, phase="Pending", startTime=MIDDLE)
    no_node = pod(phase="Pending", startTime=EARLY, conditions=[{"type": "PodScheduled", "status": "False"}])
    since = [
        observe(Evidence(JOB, pod(RUNNING), it), NOW).starting_since
        for it in ([no_image], [no_node], [no_image, pod(RUNNING)])
    ]
    assert since == [datetime.fromisoformat(MIDDLE), None, None]

"""What workers send, in Dataflow's JSON. Fields that are not named here are ignored."""

from typing import Annotated, Any

from pydantic import AwareDatetime, BeforeValidator, ConfigDict, Field, FiniteFloat, StringConstraints

from headrace.api.base import Json, Model

_Text = Annotated[str, StringConstraints(max_length=1024)]
_Seconds = Annotated[FiniteFloat, BeforeValidator(lambda it: str(it).removesuffix("s"))]
_Int64 = Annotated[int, Field(ge=-(2**63), lt=2**63)]


class _Wire(Model):
    model_config = ConfigDict(extra="ignore")


class _Halves(_Wire):
    high_bits: int = Field(0, ge=-(2**31), lt=2**31)
    low_bits: int = Field(0, ge=0, lt=2**32)


def _joined(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    halves = _Halves.model_validate(value)
    return (halves.high_bits << 32) + halves.low_bits


SplitInt64 = Annotated[_Int64, BeforeValidator(_joined)]


class NameAndKind(_Wire):
    name: _Text
    kind: _Text


class _CounterMetadata(_Wire):
    kind: _Text


class StructuredName(_Wire):
    name: dict[_Text, _Text | int] = Field(max_length=16)
    metadata: _CounterMetadata


class _IntegerMean(_Wire):
    sum: SplitInt64 = 0
    count: SplitInt64 = 0


class _FloatMean(_Wire):
    sum: FiniteFloat = 0
    count: SplitInt64 = 0


class _Integers(_Wire):
    elements: list[SplitInt64] = []


class _Floats(_Wire):
    elements: list[FiniteFloat] = []


class _Texts(_Wire):
    elements: list[_Text] = []


class Gauge(_Wire):
    timestamp: AwareDatetime | None = None
    value: SplitInt64 | FiniteFloat = 0


class _Histogram(_Wire):
    first_bucket_offset: int = Field(0, ge=0, le=64)
    bucket_counts: list[_Int64] = Field([], max_length=64)


class Distribution(_Wire):
    count: SplitInt64 = 0
    sum: SplitInt64 | FiniteFloat = 0
    min: SplitInt64 | FiniteFloat = 0
    max: SplitInt64 | FiniteFloat = 0
    sum_of_squares: FiniteFloat = 0
    histogram: _Histogram = _Histogram()


class CounterUpdate(_Wire):
    name_and_kind: NameAndKind | None = None
    structured_name_and_metadata: StructuredName | None = None
    short_id: _Int64 | None = None
    cumulative: bool = False
    integer: SplitInt64 | None = None
    floating_point: FiniteFloat | None = None
    boolean: bool | None = None
    integer_mean: _IntegerMean | None = None
    floating_point_mean: _FloatMean | None = None
    integer_list: _Integers | None = None
    floating_point_list: _Floats | None = None
    string_list: _Texts | None = None
    distribution: Distribution | None = None
    integer_gauge: Gauge | None = None
    internal: Any = None


class _MetricName(_Wire):
    name: _Text
    origin: _Text = "user"
    context: dict[_Text, _Text] = Field({}, max_length=16)


class MetricUpdate(_Wire):
    name: _MetricName
    kind: _Text = "LATEST_VALUE"
    cumulative: bool = False
    scalar: _Int64 | FiniteFloat | bool | None = None
    mean_sum: _Int64 | FiniteFloat | None = None
    mean_count: _Int64 = 0
    set: list[_Int64 | FiniteFloat | _Text] | None = None
    distribution: Distribution | None = None
    gauge: Gauge | None = None
    update_time: AwareDatetime | None = None
    internal: Any = None


class _Source(_Wire):
    spec: Json = {}


class DerivedSource(_Wire):
    source: _Source = _Source()
    derivation_mode: _Text | None = None


class SourceSplit(_Wire):
    primary: DerivedSource | None = None
    residual: DerivedSource | None = None
    primary_source: DerivedSource | None = None
    residual_source: DerivedSource | None = None


class _SplitResponse(_Wire):
    outcome: _Text = ""
    bundles: list[DerivedSource] = Field([], max_length=1000)
    shards: list[DerivedSource] = Field([], max_length=1000)


class SourceOperationResponse(_Wire):
    split: _SplitResponse | None = None
    get_metadata: Json | None = None


class _Parallelism(_Wire):
    is_infinite: bool = False
    value: FiniteFloat = 0


class ReportedProgress(_Wire):
    position: Json | None = None
    fraction_consumed: Annotated[FiniteFloat, Field(ge=0, le=1)] | None = None
    percent_complete: Annotated[FiniteFloat, Field(ge=0, le=100)] | None = None
    remaining_parallelism: _Parallelism | None = None


class _Error(_Wire):
    code: int = 2
    message: str = ""


class WorkItemStatus(_Wire):
    work_item_id: _Int64
    report_index: _Int64 = 0
    requested_lease_duration: _Seconds | None = None
    completed: bool = False
    errors: list[_Error] = []
    counter_updates: list[CounterUpdate] = Field([], max_length=1000)
    metric_updates: list[MetricUpdate] = Field([], max_length=1000)
    total_throttler_wait_time_seconds: FiniteFloat | None = None
    reported_progress: ReportedProgress | None = None
    progress: ReportedProgress | None = None
    stop_position: Json | None = None
    dynamic_source_split: SourceSplit | None = None
    source_fork: SourceSplit | None = None
    source_operation_response: SourceOperationResponse | None = None


class Extras(_Wire):
    """Headrace's own part of a request."""

    solo: bool = False  # the worker holds one item at a time, so asking for another gives up the last
    # The id of the item that it ran last. Only a lease request has it, so it is no part of a report's digest.
    last_item: str = Field("", repr=False)
    together: int = Field(1, ge=1, le=100, repr=False)  # how many items it can run in one commit
    seconds_each: Annotated[FiniteFloat, Field(gt=0)] | None = Field(None, repr=False)  # its last items took
    gives_back: bool = Field(False, repr=False)  # it has not ended the item, which is to be leased again
    alone: bool = Field(False, repr=False)  # the item that it gives back is to share no commit
    wait_seconds: Annotated[FiniteFloat, Field(ge=0, le=30)] = 5
    log: str = ""  # base64
    message: Annotated[str, StringConstraints(max_length=8192)] = ""  # as a termination message
    exit_code: int | None = None
    each: list["Extras"] = Field([], max_length=100, repr=False)  # for each of several items in one report


class _Request(_Wire):
    worker_id: Annotated[str, StringConstraints(pattern=r"^[ -~]{1,253}$")]
    unified_worker_request: Extras = Extras()


class LeaseRequest(_Request):
    requested_lease_duration: _Seconds | None = None


class ReportRequest(_Request):
    work_item_statuses: list[WorkItemStatus] = Field([], max_length=100)

"""Counts the documents of an ASM file, and picks a few values for each sample."""

import json

# Our name for a value, by its name in ASM.
QUANTITIES = {
    "viability (cell counter)": "viability",
    "viable cell density (cell counter)": "viableCellDensity",
    "absorbance": "absorbance",
}


def main(input, context):
    asm = json.loads(context.read_file(input["input_file"])["body"])
    # As in "plate reader aggregate document", which holds the list "plate reader document".
    (aggregate,) = (key for key in asm if key.endswith(" aggregate document"))
    documents = asm[aggregate][aggregate.replace(" aggregate", "")]
    samples = {}
    for document in documents:
        for measurement in document["measurement aggregate document"]["measurement document"]:
            sample = measurement["sample document"]
            # A plate has one sample in several wells, so the well names it.
            values = samples.setdefault(sample.get("location identifier") or sample["sample identifier"], {})
            for name, value in values_in(measurement):
                values.setdefault(name, value)  # of repeated measurements, the first
    return {"documents": len(documents), "samples": samples}


def values_in(measurement):
    processed = measurement.get("processed data aggregate document", {}).get("processed data document", [])
    for part in (measurement, *processed):
        yield from ((name, part[key]["value"]) for key, name in QUANTITIES.items() if key in part)
    for analyte in measurement.get("analyte aggregate document", {}).get("analyte document", []):
        if amount := analyte.get("molar concentration") or analyte.get("mass concentration"):
            yield analyte["analyte name"], amount["value"]

// The address of one version of a file, on its pipeline's page.

import { link } from "../router.js";

/**
 * `version` is the key in a run's `spec.file.version`. Without it, `run` names a run that read the version.
 * With neither, the link leads to the file's latest version.
 */
export function fileLink(namespace, pipeline, { uri, version, run }) {
  return link([namespace, "pipelines", pipeline], { uri, at: version, run: version ? null : run });
}

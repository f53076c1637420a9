import subprocess


def certify(folder, name, *, for_strict_clients=True):
    """What a TLS Secret holds. A second call renews the certificate under the same authority."""

    def request(subject, stem, *options):
        new = (
            "req",
            "-x509",
            "-newkey",
            "ec",
            "-pkeyopt",
            "ec_paramgen_curve:P-256",
            "-nodes",
            "-subj",
            f"/CN={subject}",
        )
        files = ("-keyout", f"{stem}.key", "-out", f"{stem}.crt")
        subprocess.run(["openssl", *new, *files, *options], cwd=folder, check=True, capture_output=True)

    folder.mkdir(exist_ok=True)
    if not (folder / "ca.crt").exists():
        request("authority", "ca", *("-addext", "keyUsage=keyCertSign") * for_strict_clients)
    extensions = (f"subjectAltName=DNS:{name},IP:127.0.0.1,IP:::1", "basicConstraints=CA:FALSE")
    request(name, "tls", "-CA", "ca.crt", "-CAkey", "ca.key", *(f"-addext={it}" for it in extensions))
    return {name: (folder / name).read_text() for name in ("tls.crt", "tls.key", "ca.crt")}

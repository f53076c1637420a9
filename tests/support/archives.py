"""Archives, wheels and jars, made in memory."""

import io
import tarfile
import zipfile

AWKWARD = "$(HOME) $$ ${HOME} `id` \\n \"q\" 'q' ; * é日本 a\r\nb\t"


def archive(name, files):
    buffer = io.BytesIO()
    if name.endswith((".zip", ".jar", ".whl")):
        with zipfile.ZipFile(buffer, "w") as packed:
            for path, content in files.items():
                packed.writestr(path, content)
    else:
        with tarfile.open(fileobj=buffer, mode="w" if name.endswith(".tar") else "w:gz") as packed:
            for path, content in files.items():
                member = tarfile.TarInfo(path)
                member.size = len(content.encode())
                packed.addfile(member, io.BytesIO(content.encode()))
    return buffer.getvalue()


def wheel(module, source):
    """The file's name and content."""
    info, name = f"{module}-1.0.dist-info", f"{module}-1.0-py3-none-any.whl"
    files = {
        f"{module}.py": source,
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {module}\nVersion: 1.0\n",
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        f"{info}/RECORD": "",
    }
    return name, archive(name, files)

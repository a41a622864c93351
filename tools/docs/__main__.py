from sandbox.toolchain import ROOT, say

from . import generated

if __name__ == "__main__":
    for name, content in generated().items():
        path = ROOT / name
        if not path.exists() or path.read_text(encoding="utf-8") != content:
            path.parent.mkdir(exist_ok=True)
            path.write_text(content, encoding="utf-8", newline="\n")
            say(f"Wrote {name}")

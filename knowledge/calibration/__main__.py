import argparse
from pathlib import Path

from knowledge import weights
from knowledge.calibration.fitting import fit
from knowledge.calibration.material import Material
from knowledge.encoder import Encoder


def main() -> None:
    parser = argparse.ArgumentParser(description=f"Fit {weights.PATH.name} again.")
    parser.add_argument("files", type=Path, nargs="+", help="small talk and general questions, one a line")
    lines = [line for path in parser.parse_args().files for line in path.read_text(encoding="utf-8").splitlines()]
    material = Material(Encoder(), [line for line in lines if line.strip() and not line.startswith("#")])
    text = "# Written by `python -m knowledge.calibration`.\n"
    for table, values in fit(material).items():
        text += f"\n[{table}]\n" + "".join(f"{name} = {value}\n" for name, value in values.items())
    weights.PATH.write_text(text, encoding="utf-8")
    print(text)


if __name__ == "__main__":
    main()

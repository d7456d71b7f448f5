"""The former home of what is now in `inkdex.export`."""

from inkdex.export.hits import write_hits
from inkdex.export.json_text import to_json
from inkdex.export.tables import write_csv
from inkdex.export.zips import Zip

__all__ = ["Zip", "to_json", "write_csv", "write_hits"]

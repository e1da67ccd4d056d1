"""What a deck's master and layouts say: which layout suits a figure, the room on it, and its font and colours."""

from colorsys import hls_to_rgb, rgb_to_hls
from typing import Any

from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.oxml import parse_xml

from treeviz.exporters.slide_shapes import Area
from treeviz.figure.colours import lightness

FOOTERS = (PP_PLACEHOLDER.DATE, PP_PLACEHOLDER.FOOTER, PP_PLACEHOLDER.SLIDE_NUMBER)
TITLES = (PP_PLACEHOLDER.TITLE, PP_PLACEHOLDER.CENTER_TITLE)
BODIES = (PP_PLACEHOLDER.BODY, PP_PLACEHOLDER.OBJECT)
# As shares of the slide's height: the margin of a master that has no body, and the gap beside a title.
MARGIN, GAP = 0.06, 0.015
# In hundredths of a point.
USUAL_TITLE = 4400
# In lightness, from 0 to 1.
LEAST_CONTRAST = 0.4


def plainest_layout(presentation: Any) -> Any:
    """A layout with a title at the top and as little else as possible, and of the last slide's master if it has one."""
    slides = presentation.slides
    master = slides[-1].slide_layout.slide_master if len(slides) else presentation.slide_master

    def faults(layout: Any) -> tuple[int, ...]:
        kinds = [shape.placeholder_format.type for shape in layout.placeholders]
        others = [kind for kind in kinds if kind not in (*FOOTERS, PP_PLACEHOLDER.TITLE)]
        height = presentation.slide_height.pt
        lows = _is_low(_title(layout), height), _is_low(_title(layout.slide_master), height)
        is_foreign = layout.slide_master.part is not master.part
        is_other = layout.element.get("type") != "titleOnly"
        return PP_PLACEHOLDER.TITLE not in kinds, *lows, is_foreign, is_other, len(others)

    return min((layout for own in presentation.slide_masters for layout in own.slide_layouts), key=faults)


def _title(layout: Any) -> Any:
    return next((shape for shape in layout.placeholders if shape.placeholder_format.type in TITLES), None)


def _is_low(title: Any, height: float) -> bool:
    """A title in the middle of the slide is that of a cover, a section or a quotation."""
    return title is None or _area(title).at(0, 0.5)[1] > height / 4


class Design:
    def __init__(self, layout: Any, width: float, height: float) -> None:
        self._layout = layout
        self._master = layout.slide_master
        self._theme = parse_xml(self._master.part.part_related_by(RELATIONSHIP_TYPE.THEME).blob)
        title = _title(layout)
        # LibreOffice saves layouts whose titles are out of place, under masters that have them right.
        self.moves_title = title is not None and _is_low(title, height) and not _is_low(_title(self._master), height)
        title = _title(self._master) if self.moves_title else title
        self.title_area = None if title is None else _area(title)
        own = [] if title is None else title.element.xpath(".//a:lstStyle/a:lvl1pPr/a:defRPr/@sz")
        sizes = [*own, *self._master.element.xpath(".//p:titleStyle/a:lvl1pPr/a:defRPr/@sz"), USUAL_TITLE]
        self.title_size = int(sizes[0]) / 100
        # The part of a slide that is free for a figure, in points.
        self.room = self._room(width, height)
        self.font: str = self._theme.find(".//{*}minorFont/{*}latin").get("typeface") or "Calibri"
        self.background = self._background() or self._of_theme("bg1") or "#ffffff"
        ink = self._of_theme("tx1") or "#000000"
        # Whether the theme's colour of text can be read on the background.
        self.has_ink = abs(lightness(ink) - lightness(self.background)) > LEAST_CONTRAST
        plain = "#ffffff" if lightness(self.background) < 0.5 else "#000000"
        self.ink = ink if self.has_ink else plain

    def _room(self, width: float, height: float) -> Area:
        """Where the layout or its master puts a slide's text, less the title and the footers."""
        margin = MARGIN * height
        room = Area(margin, margin, width - 2 * margin, height - 2 * margin)
        shapes = [*self._layout.placeholders, *self._master.placeholders]
        bodies = [_area(shape) for shape in shapes if shape.placeholder_format.type in BODIES]
        room = next((body for body in bodies if body.width * body.height > room.width * room.height / 3), room)
        footers = [_area(shape) for shape in self._layout.placeholders if shape.placeholder_format.type in FOOTERS]
        for taken in filter(None, [self.title_area, *footers]):
            room = _beside(room, taken, GAP * height)
        return room

    def _background(self) -> str | None:
        """The plain colour behind the room: that of a shape which covers it, or else the background's."""
        corners = self.room.at(0.1, 0.1), self.room.at(0.9, 0.9)
        shows_master = self._layout.element.get("showMasterSp") not in ("0", "false")
        for shape in reversed([*(self._master.shapes if shows_master else ()), *self._layout.shapes]):
            colours = shape.element.xpath("p:spPr/a:solidFill/*[not(a:alpha)]")
            if colours and not shape.is_placeholder and not any(map(_area(shape).distance, corners)):
                return self._colour(colours[0])
        for owner in (self._layout, self._master):
            for background in owner.element.xpath("p:cSld/p:bg"):
                colours = background.xpath("p:bgPr/a:solidFill/* | p:bgPr/a:gradFill/a:gsLst/a:gs/* | p:bgRef/*")
                return self._colour(colours[0]) if colours else None
        return None

    def _of_theme(self, name: str) -> str | None:
        """A layout or its master says which of the theme's colours is the background, and which the text."""
        maps = self._layout.element.xpath("p:clrMapOvr/a:overrideClrMapping") or self._master.element.xpath("p:clrMap")
        scheme = self._theme.find(".//{*}clrScheme")
        named = {element.tag.rpartition("}")[2]: element for element in scheme}
        element = named.get(maps[0].get(name, name))
        return None if element is None else _plain(element[0])

    def _colour(self, element: Any) -> str | None:
        code = self._of_theme(element.get("val")) if element.tag.endswith("schemeClr") else _plain(element)
        changes = {change.tag.rpartition("}")[2]: change.get("val", "") for change in element}
        if not code or not changes.get("lumMod", "").isdecimal():
            return code
        # PowerPoint's lighter and darker variants of a colour, in hundred-thousandths.
        hue, light, saturation = rgb_to_hls(*(part / 255 for part in bytes.fromhex(code[1:])))
        light = (light * int(changes["lumMod"]) + int(changes.get("lumOff", 0))) / 100_000
        return "#" + bytes(round(255 * part) for part in hls_to_rgb(hue, min(max(light, 0), 1), saturation)).hex()


def _plain(colour: Any) -> str | None:
    code = colour.get("val") if colour.tag.endswith("srgbClr") else colour.get("lastClr")
    return f"#{bytes.fromhex(code).hex()}" if code and len(code) == 6 else None


def _area(shape: Any) -> Area:
    return Area(*((length or 0) / 12_700 for length in (shape.left, shape.top, shape.width, shape.height)))


def _beside(room: Area, taken: Area, gap: float) -> Area:
    """The largest part of the room that lies on one side of what is taken."""
    right, bottom = room.at(1, 1)
    taken_right, taken_bottom = taken.at(1, 1)
    top = max(room.y, taken_bottom + gap)
    left = max(room.x, taken_right + gap)
    parts = [
        room._replace(y=top, height=bottom - top),
        room._replace(height=min(bottom, taken.y - gap) - room.y),
        room._replace(x=left, width=right - left),
        room._replace(width=min(right, taken.x - gap) - room.x),
    ]
    return max(parts, key=lambda part: part.width * part.height)

{# The shapes of one slide. Lengths are in EMU, and `shapes` holds the records of slide_shapes.py. #}
{% macro fill(colour) %}
{% if colour %}<a:solidFill><a:srgbClr val="{{ colour[1:] }}"/></a:solidFill>{% else %}<a:noFill/>{% endif %}
{% endmacro %}

{% macro pen(mark, arrow=false) %}
<a:ln w="{{ emu(mark.thickness) }}">{{ fill(mark.stroke) }}
  {% if mark.dashed %}<a:prstDash val="dash"/>{% endif %}<a:round/>
  {% if arrow %}<a:tailEnd type="arrow"/>{% endif %}
</a:ln>
{% endmacro %}

{% macro extent(area, offset="off", size="ext") %}
<a:{{ offset }} x="{{ emu(area.x) }}" y="{{ emu(area.y) }}"/><a:{{ size }} cx="{{ emu(area.width) }}" cy="{{ emu(area.height) }}"/>
{% endmacro %}

{% macro identity(shape) %}
<p:cNvPr id="{{ shape.id }}" name="{{ shape.name }}">
  {% if shape.link %}<a:hlinkClick r:id="{{ relate(shape.link) }}" action="ppaction://hlinksldjump"/>{% endif %}
</p:cNvPr>
{% endmacro %}

{% macro draw(shape) %}
{% set mark = shape.mark %}
<p:sp>
  <p:nvSpPr>{{ identity(shape) }}<p:cNvSpPr{% if shape.kind == "text" %} txBox="1"{% endif %}/><p:nvPr/></p:nvSpPr>
  <p:spPr>
    <a:xfrm>{{ extent(shape.area) }}</a:xfrm>
    {% if shape.kind == "line" %}
    <a:custGeom><a:pathLst><a:path w="{{ emu(shape.area.width) or 1 }}" h="{{ emu(shape.area.height) or 1 }}" fill="none">
      {% for verb, points in steps(mark) %}
      <a:{{ verb }}>{% for x, y in points %}<a:pt x="{{ emu(x) }}" y="{{ emu(y) }}"/>{% endfor %}</a:{{ verb }}>
      {% endfor %}
    </a:path></a:pathLst></a:custGeom><a:noFill/>{{ pen(mark) }}
    {% elif shape.kind == "box" %}
    {% if mark.oval %}
    <a:prstGeom prst="ellipse"><a:avLst/></a:prstGeom>
    {% elif mark.radius %}
    <a:prstGeom prst="roundRect"><a:avLst><a:gd name="adj" fmla="val {{ rounding(mark) }}"/></a:avLst></a:prstGeom>
    {% else %}
    <a:prstGeom prst="rect"><a:avLst/></a:prstGeom>
    {% endif %}
    {{ fill(mark.fill) }}{{ pen(mark) }}
    {% else %}
    <a:prstGeom prst="rect"><a:avLst/></a:prstGeom><a:noFill/>
    {% endif %}
  </p:spPr>
  {% if shape.kind == "text" %}
  <p:txBody>
    <a:bodyPr wrap="none" lIns="0" tIns="0" rIns="0" bIns="0" anchor="ctr"><a:noAutofit/></a:bodyPr>
    <a:p>
      {# A lone sign, such as an arrow, cannot be set closer. If it is wider than its place, it spreads to both sides. #}
      <a:pPr algn="{{ alignments[mark.anchor if mark.text[1:] else 'middle'] }}"/>
      <a:r>
        <a:rPr lang="{{ typeface.language }}" sz="{{ (mark.size * zoom * 100) | round | int }}" b="{{ mark.bold | int }}" spc="{{ (typeface.spacing(mark) * zoom) | round | int }}" noProof="1">
          {{ fill(mark.colour) }}<a:latin typeface="{{ typeface.latin }}"/><a:ea typeface="{{ typeface.east_asian }}"/><a:cs typeface="{{ typeface.complex }}"/>
        </a:rPr>
        <a:t>{{ mark.text }}</a:t>
      </a:r>
    </a:p>
  </p:txBody>
  {% endif %}
</p:sp>
{% endmacro %}

<p:spTree xmlns:p="http://schemas.openxmlformats.org/presentationml/2006/main" xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main" xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships">
{% for shape in shapes %}
{% if shape.kind == "group" %}
<p:grpSp>
  <p:nvGrpSpPr><p:cNvPr id="{{ shape.id }}" name="{{ shape.name }}"/><p:cNvGrpSpPr/><p:nvPr/></p:nvGrpSpPr>
  {% set area = shape.area %}
  <p:grpSpPr><a:xfrm>{{ extent(area) }}{{ extent(area, "chOff", "chExt") }}</a:xfrm></p:grpSpPr>
  {% for member in shape.members %}{{ draw(member) }}{% endfor %}
</p:grpSp>
{% elif shape.kind == "connector" %}
{% set route = shape.route %}
<p:cxnSp>
  <p:nvCxnSpPr>
    <p:cNvPr id="{{ shape.id }}" name="{{ shape.name }}"/>
    <p:cNvCxnSpPr>
      <a:stCxn id="{{ shape.start.shape }}" idx="{{ shape.start.number }}"/><a:endCxn id="{{ shape.end.shape }}" idx="{{ shape.end.number }}"/>
    </p:cNvCxnSpPr>
    <p:nvPr/>
  </p:nvCxnSpPr>
  <p:spPr>
    <a:xfrm rot="{{ route.degrees * 60000 }}" flipH="{{ route.flip_across | int }}" flipV="{{ route.flip_down | int }}">{{ extent(route.area) }}</a:xfrm>
    <a:prstGeom prst="{{ route.preset }}">
      <a:avLst>{% if route.bend is not none %}<a:gd name="adj1" fmla="val {{ (route.bend * 100000) | round | int }}"/>{% endif %}</a:avLst>
    </a:prstGeom>
    {{ pen(shape.line, shape.has_arrow) }}
  </p:spPr>
</p:cxnSp>
{% else %}
{{ draw(shape) }}
{% endif %}
{% endfor %}
</p:spTree>

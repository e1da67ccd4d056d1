{# One slide's table and its notes. Without `ink`, text and rules have the colour of the theme's text. #}
{% macro colour(code) %}<a:solidFill>{% if code %}<a:srgbClr val="{{ code[1:] }}"/>{% else %}<a:schemeClr val="tx1"/>{% endif %}</a:solidFill>{% endmacro %}

{% macro paragraph(text, size, side="l", bold=false) -%}
{% set hundredths = (100 * size) | round | int %}
<a:p><a:pPr algn="{{ side }}"/>
{%- if text %}<a:r><a:rPr lang="{{ typeface.language }}" sz="{{ hundredths }}" b="{{ bold | int }}" noProof="1">{{ colour(ink) }}
  <a:latin typeface="{{ typeface.latin }}"/><a:ea typeface="{{ typeface.east_asian }}"/><a:cs typeface="{{ typeface.complex }}"/></a:rPr><a:t>{{ text }}</a:t></a:r>
{%- else %}<a:endParaRPr sz="{{ hundredths }}"/>{% endif %}</a:p>
{%- endmacro %}

{# A rule is its thickness and its colour. Two cells that share one must both have it. #}
{% macro rule(side, own) %}<a:{{ side }} w="{{ emu(own[0]) if own else 0 }}">{% if own %}{{ colour(own[1]) }}{% else %}<a:noFill/>{% endif %}</a:{{ side }}>{% endmacro %}
{% set thick, thin, hair = (1.5, ink), (0.75, ink), (0.5, faint) %}

{% macro cell(text, side, above, below, is_head=false, columns=1) -%}
<a:tc{% if columns > 1 %} gridSpan="{{ columns }}"{% elif not columns %} hMerge="1"{% endif %}>
  <a:txBody><a:bodyPr/>{{ paragraph(text, setting.size, side, is_head) }}</a:txBody>
  <a:tcPr marL="{{ emu(insets[0]) }}" marR="{{ emu(insets[0]) }}" marT="{{ emu(insets[1]) }}" marB="{{ emu(insets[1]) }}" anchor="{{ 'b' if is_head else 't' }}">
    {{ rule("lnL", none) }}{{ rule("lnR", none) }}{{ rule("lnT", above) }}{{ rule("lnB", below) }}<a:noFill/>
  </a:tcPr>
</a:tc>
{%- endmacro %}

{% set height = setting.head_heights | sum + setting.heights[rows.start:rows.stop] | sum %}
<p:spTree xmlns:p="http://schemas.openxmlformats.org/presentationml/2006/main" xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main">
<p:graphicFrame>
  <p:nvGraphicFramePr>
    <p:cNvPr id="{{ first_id }}" name="table" descr="{{ title }}"/><p:cNvGraphicFramePr><a:graphicFrameLocks noGrp="1"/></p:cNvGraphicFramePr><p:nvPr/>
  </p:nvGraphicFramePr>
  <p:xfrm><a:off x="{{ emu(room.x) }}" y="{{ emu(room.y) }}"/><a:ext cx="{{ emu(room.width) }}" cy="{{ emu(height) }}"/></p:xfrm>
  <a:graphic><a:graphicData uri="http://schemas.openxmlformats.org/drawingml/2006/table"><a:tbl>
    <a:tblPr firstRow="1"/>
    <a:tblGrid>{% for width in setting.widths %}<a:gridCol w="{{ emu(width) }}"/>{% endfor %}</a:tblGrid>
    {% if table.groups %}
    <a:tr h="{{ emu(setting.head_heights[0]) }}">
      {% for span in table.spans() %}
      {% set below = hair if span.heading else none %}
      {{ cell(span.heading, "ctr", thick, below, true, span.columns) }}
      {% for _ in range(span.columns - 1) %}{{ cell("", "ctr", thick, below, true, 0) }}{% endfor %}
      {% endfor %}
    </a:tr>
    {% endif %}
    <a:tr h="{{ emu(setting.head_heights[-1]) }}">
      {% for text in table.lower_head() %}
      {% set above = (hair if table.groups[loop.index0][0] else none) if table.groups else thick %}
      {{ cell(text, table.align[loop.index0], above, thin, true) }}
      {% endfor %}
    </a:tr>
    {% for at in rows %}
    {% set above, below = thin if loop.first else hair, thick if loop.last else hair %}
    <a:tr h="{{ emu(setting.heights[at]) }}">
      {% for text in table.rows[at] %}{{ cell(text, table.align[loop.index0], above, below) }}{% endfor %}
    </a:tr>
    {% endfor %}
  </a:tbl></a:graphicData></a:graphic>
</p:graphicFrame>
{% if notes %}
<p:sp>
  <p:nvSpPr><p:cNvPr id="{{ first_id + 1 }}" name="notes"/><p:cNvSpPr txBox="1"/><p:nvPr/></p:nvSpPr>
  <p:spPr>
    <a:xfrm><a:off x="{{ emu(room.x) }}" y="{{ emu(room.y + height) }}"/><a:ext cx="{{ emu(room.width) }}" cy="{{ emu(setting.notes_height) }}"/></a:xfrm>
    <a:prstGeom prst="rect"><a:avLst/></a:prstGeom><a:noFill/>
  </p:spPr>
  <p:txBody>
    <a:bodyPr wrap="square" lIns="{{ emu(insets[0]) }}" tIns="{{ emu(note_size / 2) }}" rIns="0" bIns="0"><a:noAutofit/></a:bodyPr>
    {% for note in notes %}{{ paragraph(note, note_size) }}{% endfor %}
  </p:txBody>
</p:sp>
{% endif %}
</p:spTree>

{% extends "exporters/word/document.xml" %}
{% block body %}
{% from "exporters/word/picture.xml" import picture %}

{% macro displayed(side) -%}
<m:oMathPara><m:oMathParaPr><m:jc m:val="{{ side }}"/></m:oMathParaPr><m:oMath>{{ caller() }}</m:oMath></m:oMathPara>
{%- endmacro %}

{% macro run(text, look) %}<w:r>{% if look %}<w:rPr>{{ look }}</w:rPr>{% endif %}<w:t xml:space="preserve">{{ text }}</w:t></w:r>{% endmacro %}

{% macro inline(part, size="") %}
  {% if part is string %}{{ run(part, size) }}
  {% elif part.math is defined %}<m:oMath>{{ omml(part.math, size | string) | safe }}</m:oMath>
  {% elif part.lines is defined %}{{ run(part.text, size) }}
  {% else %}{{ run(part.text, "<w:b/><w:bCs/>" | safe + size) }}
  {% endif %}
{% endmacro %}

{% macro paragraph(style, stays=false, more="") %}
<w:p><w:pPr><w:pStyle w:val="{{ style }}"/>{% if stays %}<w:keepNext/>{% endif %}{{ more }}</w:pPr>{{ caller() }}</w:p>
{% endmacro %}

{% macro rule(side) %}<w:{{ side }} w:val="single" w:sz="4" w:space="0" w:color="{{ theme.border[1:] }}"/>{% endmacro %}

{% macro cell(part, width, side, size, stays, more="") -%}
<w:tc><w:tcPr><w:tcW w:w="{{ width }}" w:type="dxa"/>{{ more }}</w:tcPr><w:p><w:pPr><w:pStyle w:val="TableText"/>
{%- if stays %}<w:keepNext/>{% endif %}{% if side != "l" %}<w:jc w:val="{{ 'right' if side == 'r' else 'center' }}"/>{% endif %}
{%- if size %}<w:rPr>{{ size }}</w:rPr>{% endif %}</w:pPr>
{#- Word displays a formula that has a paragraph to itself, and does not align it as it does the paragraph. #}
{%- if part.math is defined %}{% call displayed("right" if side == "r" else "left") %}{{ omml(part.math, size | string) | safe }}{% endcall %}
{%- else %}{{ inline(part, size) }}{% endif %}</w:p></w:tc>
{%- endmacro %}

{% macro table(block, fit, leads) %}
{% set widths = fit.widths | map("round", 1) | list %}
{% set size %}{% if fit.text_size != page.text_size %}<w:sz w:val="{{ (2 * fit.text_size) | int }}"/>{% endif %}{% endset %}
{% set inset = twips(padding * fit.text_size) %}
{% set is_short = block.rows | length <= most_kept %}
<w:tbl>
  <w:tblPr>
    <w:tblStyle w:val="RuledTable"/><w:tblW w:w="{{ twips(widths | sum) }}" w:type="dxa"/><w:tblLayout w:type="fixed"/>
    <w:tblCellMar><w:left w:w="{{ inset }}" w:type="dxa"/><w:right w:w="{{ inset }}" w:type="dxa"/></w:tblCellMar>
    <w:tblLook w:val="0000"/>
  </w:tblPr>
  <w:tblGrid>{% for width in widths %}<w:gridCol w:w="{{ twips(width) }}"/>{% endfor %}</w:tblGrid>
  {% if block.groups %}
  <w:tr><w:trPr><w:cantSplit/><w:tblHeader/></w:trPr>
    {% for span in block.spans() %}
    {% set more %}<w:gridSpan w:val="{{ span.columns }}"/>{% if span.heading %}<w:tcBorders>{{ rule("bottom") }}</w:tcBorders>{% endif %}{% endset %}
    {{ cell(span.heading, twips(widths[span.first:span.first + span.columns] | sum), "c", size, true, more) }}
    {% endfor %}
  </w:tr>
  {% endif %}
  <w:tr><w:trPr><w:cantSplit/><w:tblHeader/></w:trPr>
    {% set more %}<w:tcBorders>{{ rule("bottom") }}</w:tcBorders><w:vAlign w:val="bottom"/>{% endset %}
    {% for part in block.lower_head() %}{{ cell(part, twips(widths[loop.index0]), block.align[loop.index0], size, true, more) }}{% endfor %}
  </w:tr>
  {% set body_cell = cache(cell) %}
  {% set middle = "" if block.subject else '<w:vAlign w:val="center"/>' | safe %}
  {% for row in block.rows %}
  {% set stays = is_short and (leads or not loop.last) %}
  <w:tr><w:trPr><w:cantSplit/></w:trPr>
    {% for part in row %}{{ body_cell(part, twips(widths[loop.index0]), block.align[loop.index0], size, stays, middle) }}{% endfor %}
  </w:tr>
  {% endfor %}
</w:tbl>
{% endmacro %}

{% call paragraph("Caption" if document.is_one_table else "Title", true) %}{{ run(document.title, "") }}{% endcall %}
{% for block in document.blocks %}
  {% set next = loop.nextitem | default(none) %}
  {# A table has no space of its own below it. #}
  {% set gap %}{% if loop.index0 - 1 in tables %}<w:spacing w:before="{{ twips(0.8 * page.text_size) }}"/>{% endif %}{% endset %}
  {% if loop.index0 in images %}
    {{ picture(images[loop.index0]) }}
  {% elif loop.index0 in tables %}
    {# Word joins two tables that touch, and a document must end in a paragraph. #}
    {% if gap %}<w:p/>{% endif %}
    {{ table(block, tables[loop.index0], next.rows is defined and next.head is undefined) }}
    {% if loop.last %}<w:p/>{% endif %}
  {% elif block.level is defined %}
    {% call paragraph("Heading" ~ block.level) %}{{ run(block.text, "") }}{% endcall %}
  {% elif block.tone is undefined %}
    {% for row in block.rows %}
    {% set more %}
      {{ gap if loop.first else "" }}
      {% if not row[0] %}<w:ind w:left="{{ twips((6 if continues_sum(row) else 4.5) * page.text_size) }}"/>{% endif %}
    {% endset %}
    {% call paragraph("Equation", not loop.last and not loop.nextitem[0], more) %}
    {% call displayed("left") %}
      {# LibreOffice takes a sign with nothing before it for an error. #}
      {% if not row[0] %}<m:r><m:rPr><m:nor/></m:rPr><m:t>&#x200B;</m:t></m:r>{% endif %}
      {{ omml(row[0] + row[1]) | safe }}
    {% endcall %}
    {% endcall %}
    {% endfor %}
  {% elif block.parts and block.parts[0].lines | default(0) %}
    {% set more %}
      <w:pBdr>{% for side in ("top", "left", "bottom", "right") %}{{ rule(side) }}{% endfor %}</w:pBdr>
      <w:spacing w:line="{{ twips([1.5 * block.parts[0].lines * page.text_size, 0.6 * page.height] | min) }}" w:lineRule="atLeast"/>
    {% endset %}
    {% call paragraph("Normal", false, more) %}{% endcall %}
  {% else %}
    {% call paragraph({"plain": "Normal", "note": "Note", "verdict": "Verdict"}[block.tone], needs_lead(next), gap) %}
    {% for part in block.parts %}{{ inline(part) }}{% endfor %}
    {% endcall %}
  {% endif %}
{% endfor %}
{% endblock %}

{# The styles, the settings and the footer. The look is all in styles, so pasted text takes on that of its new document. #}
{% macro size(share) %}
{% set halves = (2 * share * page.text_size) | round | int %}
<w:sz w:val="{{ halves }}"/><w:szCs w:val="{{ halves }}"/>
{% endmacro %}

{% macro spacing(before, after) %}
<w:spacing w:before="{{ twips(before * page.text_size) }}" w:after="{{ twips(after * page.text_size) }}"/>
{% endmacro %}

{% macro rule(side, eighths, space=0, colour=theme.border) %}
<w:{{ side }} w:val="single" w:sz="{{ eighths }}" w:space="{{ space }}" w:color="{{ colour[1:] }}"/>
{% endmacro %}

{% macro style(id, name, is_ours=false) %}
<w:style w:type="paragraph"{% if is_ours %} w:customStyle="1"{% endif %} w:styleId="{{ id }}">
  <w:name w:val="{{ name }}"/><w:basedOn w:val="Normal"/><w:next w:val="Normal"/><w:qFormat/>{{ caller() }}
</w:style>
{% endmacro %}

<parts xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math">
<w:styles>
  <w:docDefaults>
    <w:rPrDefault><w:rPr>
      <w:rFonts w:ascii="{{ typeface.latin }}" w:hAnsi="{{ typeface.latin }}" w:eastAsia="{{ typeface.east_asian }}" w:cs="{{ typeface.latin }}"/>
      {% if is_dark %}<w:color w:val="{{ theme.ink[1:] }}"/>{% endif %}
      {{ size(1) }}
      <w:lang w:val="en-GB"{% if typeface.language != "en-US" %} w:eastAsia="{{ typeface.language }}"{% endif %}/>
    </w:rPr></w:rPrDefault>
    <w:pPrDefault><w:pPr>{{ spacing(0, 0.6) }}</w:pPr></w:pPrDefault>
  </w:docDefaults>
  <w:style w:type="paragraph" w:default="1" w:styleId="Normal"><w:name w:val="Normal"/><w:qFormat/><w:pPr><w:widowControl/></w:pPr></w:style>
  <w:style w:type="character" w:default="1" w:styleId="DefaultParagraphFont"><w:name w:val="Default Paragraph Font"/><w:semiHidden/></w:style>
  {% call style("Title", "Title") %}
  <w:pPr><w:keepNext/>{{ spacing(0, 1) }}</w:pPr><w:rPr><w:b/><w:bCs/>{{ size(1.75) }}</w:rPr>
  {% endcall %}
  {% call style("Heading1", "heading 1") %}
  <w:pPr><w:keepNext/><w:keepLines/>{{ spacing(1.7, 0.6) }}<w:outlineLvl w:val="0"/></w:pPr><w:rPr><w:b/><w:bCs/>{{ size(1.35) }}</w:rPr>
  {% endcall %}
  {% call style("Heading2", "heading 2") %}
  <w:pPr><w:keepNext/><w:keepLines/>{{ spacing(1.1, 0.4) }}<w:outlineLvl w:val="1"/></w:pPr><w:rPr><w:b/><w:bCs/>{{ size(1.1) }}</w:rPr>
  {% endcall %}
  {% call style("Caption", "caption") %}
  <w:pPr><w:keepLines/>{{ spacing(0.3, 0.6) }}</w:pPr><w:rPr>{{ size(0.95) }}</w:rPr>
  {% endcall %}
  {% call style("Footer", "footer") %}
  <w:pPr>{{ spacing(0, 0) }}<w:jc w:val="center"/></w:pPr><w:rPr><w:sz w:val="18"/></w:rPr>
  {% endcall %}
  {% call style("Note", "Note", true) %}
  <w:rPr><w:color w:val="{{ theme.muted[1:] }}"/>{{ size(0.9) }}</w:rPr>
  {% endcall %}
  {% call style("Verdict", "Verdict", true) %}
  <w:pPr>
    <w:keepLines/><w:pBdr>{{ rule("left", 18, 6, theme.high) }}</w:pBdr><w:shd w:val="clear" w:color="auto" w:fill="{{ wash[1:] }}"/>
    {{ spacing(0.8, 0.8) }}<w:ind w:left="160"/>
  </w:pPr>
  {% endcall %}
  {% call style("Equation", "Equation", true) %}
  <w:pPr>{{ spacing(0, 0.4) }}<w:ind w:left="{{ twips(1.4 * page.text_size) }}"/></w:pPr>
  {% endcall %}
  {% call style("Figure", "Figure", true) %}
  <w:pPr>{{ spacing(0.6, 0.6) }}<w:jc w:val="center"/></w:pPr>
  {% endcall %}
  {% call style("TableText", "Table Text", true) %}
  <w:pPr>{{ spacing(0.15, 0.15) }}</w:pPr>
  {% endcall %}
  <w:style w:type="table" w:default="1" w:styleId="TableNormal"><w:name w:val="Normal Table"/><w:semiHidden/></w:style>
  <w:style w:type="table" w:customStyle="1" w:styleId="RuledTable">
    <w:name w:val="Ruled Table"/><w:basedOn w:val="TableNormal"/>
    <w:tblPr><w:tblBorders>{{ rule("top", 8) }}{{ rule("bottom", 8) }}</w:tblBorders></w:tblPr>
    <w:tblStylePr w:type="firstRow"><w:tcPr><w:tcBorders>{{ rule("bottom", 4) }}</w:tcBorders></w:tcPr></w:tblStylePr>
  </w:style>
</w:styles>
<w:settings>
  {% if is_dark %}<w:displayBackgroundShape/>{% endif %}
  {# Without this, Word opens the file in compatibility mode. #}
  <w:compat><w:compatSetting w:name="compatibilityMode" w:uri="http://schemas.microsoft.com/office/word" w:val="15"/></w:compat>
  <m:mathPr><m:mathFont m:val="Cambria Math"/><m:dispDef/><m:defJc m:val="left"/></m:mathPr>
</w:settings>
<w:ftr>
  <w:p><w:pPr><w:pStyle w:val="Footer"/></w:pPr><w:fldSimple w:instr="PAGE"><w:r><w:t>1</w:t></w:r></w:fldSimple></w:p>
</w:ftr>
</parts>

{% extends "exporters/word/document.xml" %}
{% block body %}
{% from "exporters/word/picture.xml" import picture %}
{{ picture(image, true) }}
<w:p>
  <w:pPr><w:pStyle w:val="Caption"/></w:pPr>
  <w:r><w:t xml:space="preserve">{{ label[0] }}</w:t></w:r>
  {# Word counts the captions that have the same label. #}
  <w:r><w:fldChar w:fldCharType="begin"/></w:r>
  <w:r><w:instrText xml:space="preserve"> SEQ {{ label[0] | trim }} \* ARABIC </w:instrText></w:r>
  <w:r><w:fldChar w:fldCharType="separate"/></w:r>
  <w:r><w:t>1</w:t></w:r>
  <w:r><w:fldChar w:fldCharType="end"/></w:r>
  <w:r><w:t xml:space="preserve">{{ label[1] }}{{ image.description }}</w:t></w:r>
</w:p>
{% endblock %}

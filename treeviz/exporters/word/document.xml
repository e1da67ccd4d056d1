{# The frame of a Word document. Elements are in the order that ISO 29500 requires. #}
<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships" xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math" xmlns:wp="http://schemas.openxmlformats.org/drawingml/2006/wordprocessingDrawing">
{% if is_dark %}<w:background w:color="{{ theme.background[1:] }}"/>{% endif %}
<w:body>
{% block body %}{% endblock %}
<w:sectPr>
  <w:footerReference w:type="default" r:id="{{ footer }}"/>
  <w:pgSz w:w="{{ twips(page.width) }}" w:h="{{ twips(page.height) }}"{% if page.width > page.height %} w:orient="landscape"{% endif %}/>
  {% set margin = twips(page.margin) %}
  <w:pgMar w:top="{{ margin }}" w:right="{{ margin }}" w:bottom="{{ margin }}" w:left="{{ margin }}" w:header="{{ margin // 2 }}" w:footer="{{ margin // 2 }}" w:gutter="0"/>
</w:sectPr>
</w:body>
</w:document>

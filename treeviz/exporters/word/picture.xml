{# A paragraph that holds an `Image` of package.py. #}
{% macro picture(image, has_caption=false) %}
{% set size %}cx="{{ image.width }}" cy="{{ image.height }}"{% endset %}
<w:p>
  <w:pPr><w:pStyle w:val="Figure"/>{% if has_caption %}<w:keepNext/>{% endif %}</w:pPr>
  <w:r><w:drawing><wp:inline distT="0" distB="0" distL="0" distR="0" xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main">
    <wp:extent {{ size }}/>
    <wp:docPr id="{{ image.number }}" name="Figure {{ image.number }}" descr="{{ image.description }}"/>
    <wp:cNvGraphicFramePr><a:graphicFrameLocks noChangeAspect="1"/></wp:cNvGraphicFramePr>
    <a:graphic><a:graphicData uri="http://schemas.openxmlformats.org/drawingml/2006/picture">
      <pic:pic xmlns:pic="http://schemas.openxmlformats.org/drawingml/2006/picture">
        <pic:nvPicPr><pic:cNvPr id="{{ image.number }}" name="Figure {{ image.number }}"/><pic:cNvPicPr/></pic:nvPicPr>
        <pic:blipFill>
          <a:blip r:embed="{{ image.png }}">
            {% if image.svg %}
            <a:extLst><a:ext uri="{96DAC541-7B7A-43D3-8B79-37D633B846F1}">
              <asvg:svgBlip xmlns:asvg="http://schemas.microsoft.com/office/drawing/2016/SVG/main" r:embed="{{ image.svg }}"/>
            </a:ext></a:extLst>
            {% endif %}
          </a:blip>
          <a:stretch><a:fillRect/></a:stretch>
        </pic:blipFill>
        <pic:spPr><a:xfrm><a:off x="0" y="0"/><a:ext {{ size }}/></a:xfrm><a:prstGeom prst="rect"><a:avLst/></a:prstGeom></pic:spPr>
      </pic:pic>
    </a:graphicData></a:graphic>
  </wp:inline></w:drawing></w:r>
</w:p>
{% endmacro %}

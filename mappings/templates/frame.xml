<!-- The frame of a generated mapping. In all these files, %name% is a slot for an XPath expression, t:body marks
     where further content goes, and t:if keeps an element only if the slot that it names is filled. -->
<t:templates xmlns:t="urn:kddsem:templates" xmlns="urn:kddsem:records" xmlns:k="urn:kddsem:mapping"
             xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <t:template name="start">
    <xsl:param name="site"/>
    <xsl:variable name="issuer" select="concat($site, substring(%domain%, 1, 999 * not($site)))"/>
    <xsl:template match="/"><records t:body="here"/></xsl:template>
  </t:template>
  <t:template name="account"><k:account fate="%fate%" paths="%paths%"/></t:template>
  <t:template name="mark"><xsl:value-of select="k:mark(%nodes%)"/></t:template>
  <t:template name="key"><xsl:key name="%name%" match="%match%" use="%use%"/></t:template>
  <t:template name="each"><xsl:for-each select="%nodes%"/></t:template>
  <t:template name="if"><xsl:if test="%test%"/></t:template>
  <t:template name="variable"><xsl:variable name="%name%" select="%value%"/></t:template>

  <t:template name="choice"><xsl:attribute name="{%attribute%}"><xsl:choose t:body="here"/></xsl:attribute></t:template>
  <t:template name="case"><xsl:when test="%test%"><xsl:value-of select="%text%"/></xsl:when></t:template>
  <t:template name="otherwise"><xsl:otherwise><xsl:value-of select="%text%"/></xsl:otherwise></t:template>
</t:templates>

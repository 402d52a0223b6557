<!-- Registers, measurements, conditions and their times. -->
<t:templates xmlns:t="urn:kddsem:templates" xmlns="urn:kddsem:records" xmlns:k="urn:kddsem:mapping"
             xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <t:template name="register"><register line="{k:line(.)}"/></t:template>
  <t:template name="identifier"><identifier value="{%value%}" issuer="{%issuer%}"/></t:template>
  <t:template name="detail">
    <xsl:element name="{%kind%}"><xsl:value-of select="concat(k:mark(%nodes%), k:joined(%nodes%, ' '))"/></xsl:element>
  </t:template>

  <t:template name="measurement"><measurement line="{k:line(.)}" system="{%system%}" code="{%code%}"/></t:template>
  <t:template name="condition">
    <condition line="{k:line(.)}" system="{%system%}" code="{%code%}" label="{%label%}"/>
  </t:template>

  <!-- Where the field is empty, the data stand under no condition. -->
  <t:template name="stated-condition">
    <xsl:variable name="%name%" t:body="here"/>
    <xsl:choose>
      <xsl:when test="normalize-space(%label%)">
        <condition line="{k:line(.)}" system="{%system%}" code="{%code%}" label="{%label%}"
                   register="{%register%}" parents="{%parents%}">
          <xsl:copy-of select="$%name%"/>
        </condition>
      </xsl:when>
      <xsl:otherwise><xsl:copy-of select="$%name%"/></xsl:otherwise>
    </xsl:choose>
  </t:template>

  <!-- A time that is already ISO 8601 costs no call. One that cannot be read is kept as written, after a "?". -->
  <t:template name="unless-iso"><xsl:if test="substring(%text%, 5, 1) != '-'"/></t:template>
  <t:template name="time">
    <xsl:attribute name="time">
      <xsl:variable name="time" select="k:time(%text%, %spelling%%more%)"/>
      <xsl:value-of select="$time"/>
      <xsl:if test="starts-with($time, '?')"><xsl:value-of select="k:reject(%nodes%, %reason%)"/></xsl:if>
    </xsl:attribute>
  </t:template>
  <t:template name="life-date">
    <xsl:attribute name="{%attribute%}">
      <xsl:variable name="date" select="k:birth(%text%, %spelling%, %latest%)"/>
      <xsl:choose>
        <xsl:when test="$date = '?'"><xsl:value-of select="k:reject(%nodes%, %reason%)"/></xsl:when>
        <xsl:otherwise><xsl:value-of select="$date"/></xsl:otherwise>
      </xsl:choose>
    </xsl:attribute>
  </t:template>
</t:templates>

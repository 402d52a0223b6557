<?xml version="1.0" encoding="UTF-8"?>
<!-- The FHIR data types: codes, texts, times and quantities. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform" xmlns="urn:kddsem:records"
    xmlns:f="http://hl7.org/fhir" xmlns:str="http://exslt.org/strings"
    xmlns:k="urn:kddsem:mapping" xmlns:m="urn:kddsem:mapping:helpers" xmlns:func="http://exslt.org/functions"
    xmlns:re="http://exslt.org/regular-expressions" xmlns:set="http://exslt.org/sets"
    extension-element-prefixes="func" exclude-result-prefixes="f str k m re set">

  <xsl:variable name="ucum" select="'http://unitsofmeasure.org'"/>

  <xsl:key name="person" match="f:name[f:family or f:text]"
      use="str:tokenize(m:folded((f:family | f:text[not(../f:family)])/@value), ' ')"/>
  <xsl:key name="street" match="f:address/f:line/@value[string-length(normalize-space()) > 7]"
      use="substring-before(concat(m:folded(.), ' '), ' ')"/>

  <!-- Free text, less the people and streets that the file names. -->
  <func:function name="m:text">
    <xsl:param name="value"/>
    <xsl:choose>
      <xsl:when test="not($value) or $value/parent::f:text/../f:coding/f:display/@value = string($value)">
        <func:result select="k:take($value)"/>
      </xsl:when>
      <xsl:otherwise><func:result select="m:nameless(k:take($value))"/></xsl:otherwise>
    </xsl:choose>
  </func:function>

  <func:function name="m:people">
    <xsl:param name="words"/>
    <func:result select="key('person', $words)"/>
  </func:function>

  <xsl:template match="f:name" mode="name-pattern">
    <xsl:if test="f:family">
      <xsl:call-template name="name-pattern">
        <xsl:with-param name="given" select="f:given/@value"/>
        <xsl:with-param name="family" select="f:family/@value"/>
      </xsl:call-template>
    </xsl:if>
    <xsl:for-each select="f:text[not(../f:family and ../f:given)]/@value">
      <xsl:call-template name="whole-name-pattern"/>
    </xsl:for-each>
  </xsl:template>

  <xsl:template match="*" mode="coding">
    <xsl:if test="not(contains(f:system/@value, 'NullFlavor') or contains(f:system/@value, 'data-absent-reason'))">
      <coding system="{k:take(f:system/@value)}" code="{k:take(f:code/@value)}" label="{k:take(f:display/@value)}"/>
    </xsl:if>
  </xsl:template>

  <!-- The label and codings of a node, from the CodeableConcept in context. They follow its other attributes. -->
  <xsl:template match="*" mode="coded">
    <xsl:choose>
      <xsl:when test="not(f:text)"/>
      <!-- Beside a code, the text is that code's name. A goal's is a sentence about the patient. -->
      <xsl:when test="f:coding and not(self::f:description)">
        <xsl:attribute name="label"><xsl:value-of select="k:take(f:text/@value)"/></xsl:attribute>
      </xsl:when>
      <xsl:otherwise>
        <xsl:attribute name="label"><xsl:value-of select="m:text(f:text/@value)"/></xsl:attribute>
      </xsl:otherwise>
    </xsl:choose>
    <xsl:apply-templates select="f:coding" mode="coding"/>
  </xsl:template>

  <xsl:template match="*" mode="answer">
    <xsl:for-each select="f:coding">
      <answer system="{k:take(f:system/@value)}" code="{k:take(f:code/@value)}"
          label="{k:take(f:display/@value | ../f:text[not(current()/f:display)]/@value)}"/>
    </xsl:for-each>
    <xsl:choose>
      <xsl:when test="f:coding">
        <xsl:value-of select="k:mark(f:text/@value[. = ../../f:coding/f:display/@value])"/>
      </xsl:when>
      <xsl:when test="f:text/@value"><answer label="{m:text(f:text/@value)}"/></xsl:when>
    </xsl:choose>
  </xsl:template>

  <!-- The label and codings of an entry of a list, which may say that the list is empty. -->
  <xsl:template match="*" mode="listed-thing">
    <xsl:if test="m:none-known(f:coding/f:code/@value, (f:coding/f:display | f:text)/@value)">
      <xsl:attribute name="nonFact">ruled out</xsl:attribute>
    </xsl:if>
    <xsl:apply-templates select="." mode="coded"/>
  </xsl:template>

  <!-- A CodeableConcept as one string: its words if it has any, else its code. -->
  <func:function name="m:words">
    <xsl:param name="concept"/>
    <xsl:variable name="words" select="($concept/f:coding/f:display | $concept/f:text)/@value"/>
    <func:result select="k:take($words | $concept/f:coding/f:code/@value[not($words)])"/>
  </func:function>

  <!-- A dateTime, an instant, a Period or a Timing. -->
  <xsl:template match="*" mode="time">
    <xsl:attribute name="time">
      <xsl:value-of select="k:take(@value | f:start/@value | f:event/@value | f:repeat/f:boundsPeriod/f:start/@value)"/>
    </xsl:attribute>
    <xsl:if test="f:end">
      <xsl:attribute name="endTime"><xsl:value-of select="k:take(f:end/@value)"/></xsl:attribute>
    </xsl:if>
  </xsl:template>

  <!-- The UCUM code of the Quantity in context, or else its unit as written. -->
  <xsl:template match="*" mode="unit">
    <xsl:choose>
      <xsl:when test="f:code/@value and (f:system/@value = $ucum or not(f:unit/@value))">
        <xsl:value-of select="concat(k:take(f:code/@value), k:mark(f:unit/@value))"/>
      </xsl:when>
      <xsl:otherwise><xsl:value-of select="k:take(f:unit/@value)"/></xsl:otherwise>
    </xsl:choose>
  </xsl:template>

  <xsl:template match="*" mode="amount">
    <xsl:attribute name="value"><xsl:value-of select="k:take(f:value/@value)"/></xsl:attribute>
    <xsl:attribute name="unit"><xsl:apply-templates select="." mode="unit"/></xsl:attribute>
    <xsl:if test="f:comparator/@value">
      <xsl:choose>
        <xsl:when test="re:test(string(f:comparator/@value), '^[&lt;>]=?$')">
          <xsl:attribute name="comparator"><xsl:value-of select="k:take(f:comparator/@value)"/></xsl:attribute>
        </xsl:when>
        <xsl:otherwise>
          <xsl:attribute name="value">
            <xsl:value-of select="k:reject(f:value/@value | f:comparator/@value, 'the comparator is unknown')"/>
          </xsl:attribute>
          <xsl:attribute name="absentReason">error</xsl:attribute>
        </xsl:otherwise>
      </xsl:choose>
    </xsl:if>
  </xsl:template>

  <!-- A Quantity in words, for ranges and ratios. -->
  <func:function name="m:amount">
    <xsl:param name="quantity"/>
    <xsl:variable name="unit"><xsl:apply-templates select="$quantity" mode="unit"/></xsl:variable>
    <func:result select="normalize-space(concat(k:take($quantity/f:comparator/@value), k:take($quantity/f:value/@value),
        ' ', m:either($unit = '1', '', $unit)))"/>
  </func:function>
</xsl:stylesheet>

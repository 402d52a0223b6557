<?xml version="1.0" encoding="UTF-8"?>
<!-- The HL7 version 3 data types: codes, texts and times. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform" xmlns="urn:kddsem:records"
    xmlns:h="urn:hl7-org:v3" xmlns:sdtc="urn:hl7-org:sdtc" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xmlns:k="urn:kddsem:mapping" xmlns:m="urn:kddsem:mapping:helpers" xmlns:func="http://exslt.org/functions"
    xmlns:re="http://exslt.org/regular-expressions" xmlns:set="http://exslt.org/sets"
    xmlns:str="http://exslt.org/strings"
    extension-element-prefixes="func" exclude-result-prefixes="h sdtc xsi str k m re set">

  <xsl:key name="narrative" match="*[@ID]" use="@ID"/>
  <xsl:key name="person" match="h:name[h:family or parent::h:patient or parent::h:assignedPerson]"
      use="str:tokenize(m:folded(h:family | self::*[not(h:family)]), ' ')"/>
  <xsl:key name="street" match="h:streetAddressLine[string-length(normalize-space()) > 7]"
      use="substring-before(concat(m:folded(.), ' '), ' ')"/>

  <!-- What senders write in @code where they mean a null flavour. -->
  <xsl:variable name="no-code" select="'  None NONE none Unknown UNKNOWN unknown UNK NI N/A null NULL '"/>

  <!-- The codes that some coded elements and their translations really give. -->
  <func:function name="m:codes">
    <xsl:param name="coded"/>
    <func:result select="($coded | $coded/h:translation)[not(contains($no-code, concat(' ', normalize-space(@code),
        ' ')))
        and not(@codeSystem = '2.16.840.1.113883.5.1008')]/@code"/>
  </func:function>

  <!--
    The words of a text element: its own, or those of the narrative that it points to. A whole row or table is too
    much for a label. The people and streets that the document names are taken out.
  -->
  <func:function name="m:words">
    <xsl:param name="element"/>
    <xsl:param name="rows" select="false()"/>
    <xsl:choose>
      <xsl:when test="$element">
        <xsl:variable name="own" select="$element[normalize-space()][not(@representation = 'B64')]"/>
        <xsl:variable name="target" select="key('narrative', translate($element/h:reference/@value, '# ', ''))
            [$rows or not(descendant-or-self::h:tr or descendant-or-self::h:list)]"/>
        <func:result select="m:nameless(normalize-space(k:take($own | $target[not($own)])))"/>
      </xsl:when>
      <xsl:otherwise><func:result select="''"/></xsl:otherwise>
    </xsl:choose>
  </func:function>

  <func:function name="m:people">
    <xsl:param name="words"/>
    <func:result select="set:distinct(key('person', $words))"/>
  </func:function>

  <xsl:template match="h:name" mode="name-pattern">
    <xsl:choose>
      <xsl:when test="h:family">
        <xsl:call-template name="name-pattern">
          <xsl:with-param name="given" select="h:given"/>
          <xsl:with-param name="family" select="h:family"/>
        </xsl:call-template>
      </xsl:when>
      <xsl:otherwise><xsl:call-template name="whole-name-pattern"/></xsl:otherwise>
    </xsl:choose>
  </xsl:template>

  <!-- The name of a code: its display name, its original text, a translation's name, or else $otherwise's words. -->
  <func:function name="m:label">
    <xsl:param name="coded"/>
    <xsl:param name="otherwise" select="/.."/>
    <xsl:choose>
      <xsl:when test="not($coded or $otherwise)"><func:result select="''"/></xsl:when>
      <xsl:when test="not(contains($no-code, concat(' ', normalize-space($coded/@displayName), ' ')))">
        <func:result select="k:take($coded/@displayName)"/>
      </xsl:when>
      <xsl:otherwise>
        <xsl:variable name="original">
          <xsl:if test="$coded//h:originalText"><xsl:value-of select="m:words(($coded//h:originalText)[1])"/></xsl:if>
        </xsl:variable>
        <xsl:variable name="translated" select="($coded/h:translation/@displayName
            | $coded[not(h:translation/@displayName or $otherwise)]/@displayName)[normalize-space()]"/>
        <xsl:choose>
          <xsl:when test="string($original)"><func:result select="string($original)"/></xsl:when>
          <xsl:when test="$translated or not($otherwise)"><func:result select="k:take($translated)"/></xsl:when>
          <xsl:otherwise><func:result select="m:words($otherwise[last()])"/></xsl:otherwise>
        </xsl:choose>
      </xsl:otherwise>
    </xsl:choose>
  </func:function>

  <xsl:template match="@code" mode="coding">
    <coding system="{k:take(../@codeSystem | ../@codeSystemName[not(../@codeSystem)])}" code="{k:take(.)}"
        label="{k:take(../@displayName)}"/>
  </xsl:template>

  <!-- The label and codings of a node, from the coded element in context. They follow its other attributes. -->
  <xsl:template match="*" mode="coded">
    <xsl:choose>
      <xsl:when test="@codeSystem = '2.16.840.1.113883.6.1' and contains(@code, '-') and @displayName != ''
          and not(h:translation)">
        <xsl:apply-templates select="@code" mode="coding"/>
      </xsl:when>
      <xsl:otherwise>
        <xsl:attribute name="label"><xsl:value-of select="m:label(.)"/></xsl:attribute>
        <xsl:apply-templates select="m:codes(.)" mode="coding"/>
      </xsl:otherwise>
    </xsl:choose>
  </xsl:template>

  <xsl:template match="*" mode="answer">
    <xsl:variable name="codes" select="m:codes(.)"/>
    <xsl:variable name="label" select="m:label(.)"/>
    <xsl:for-each select="$codes">
      <answer system="{k:take(../@codeSystem | ../@codeSystemName[not(../@codeSystem)])}" code="{k:take(.)}"
          label="{m:either(position() = 1, $label, k:take(../@displayName))}"/>
    </xsl:for-each>
    <xsl:if test="$label and not($codes)"><answer label="{$label}"/></xsl:if>
  </xsl:template>

  <!-- The attribute that holds the start of the first of some times. -->
  <func:function name="m:start">
    <xsl:param name="times"/>
    <func:result select="($times/@value | $times/h:low/@value | $times/h:center/@value)[normalize-space()][1]"/>
  </func:function>

  <xsl:template match="h:effectiveTime" mode="time">
    <xsl:attribute name="time"><xsl:value-of select="k:take(@value | h:low/@value | h:center/@value)"/></xsl:attribute>
    <xsl:if test="h:high/@value">
      <xsl:attribute name="endTime"><xsl:value-of select="k:take(h:high/@value)"/></xsl:attribute>
    </xsl:if>
  </xsl:template>

  <!-- A physical quantity in words, for ranges and ratios. -->
  <func:function name="m:amount">
    <xsl:param name="quantity"/>
    <func:result select="normalize-space(concat(k:take($quantity/@value), ' ', k:take($quantity/@unit[. != '1'])))"/>
  </func:function>

  <!-- A unit outside UCUM stands in a translation. -->
  <func:function name="m:unit">
    <xsl:param name="quantity"/>
    <xsl:variable name="other" select="$quantity/h:translation[not(@value != $quantity/@value)][1]"/>
    <xsl:choose>
      <xsl:when test="not($other) or ($quantity/@value and $quantity/@unit != '1')">
        <func:result select="k:take($quantity/@unit)"/>
      </xsl:when>
      <xsl:when test="$other/h:originalText"><func:result select="m:words($other/h:originalText)"/></xsl:when>
      <xsl:otherwise><func:result select="k:take($other/@code | $other/@unit)"/></xsl:otherwise>
    </xsl:choose>
  </func:function>
</xsl:stylesheet>

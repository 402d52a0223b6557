<?xml version="1.0" encoding="UTF-8"?>
<!-- What C-CDA and FHIR must read alike: numbers, ranges and results in words, "none known". -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform" xmlns="urn:kddsem:records"
    xmlns:k="urn:kddsem:mapping" xmlns:m="urn:kddsem:mapping:helpers" xmlns:func="http://exslt.org/functions"
    xmlns:re="http://exslt.org/regular-expressions" xmlns:set="http://exslt.org/sets"
    extension-element-prefixes="func" exclude-result-prefixes="k m re set">

  <xsl:variable name="loinc" select="'http://loinc.org'"/>
  <xsl:variable name="snomed" select="'http://snomed.info/sct'"/>
  <xsl:variable name="uri-issuer" select="'urn:ietf:rfc:3986'"/>
  <xsl:variable name="uuid" select="'^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$'"/>

  <xsl:variable name="decimal" select="'[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)'"/>
  <xsl:variable name="number" select="concat('^\s*', $decimal, '(?:[eE][+-]?[0-9]+)?\s*$')"/>
  <!-- After a number in words, only what can hardly be anything but a unit is read as one. -->
  <xsl:variable name="unit-word"
      select="'(%|(?:[a-zµμ][\w\[\]]*|x?10[*^][0-9]+)?/[a-zµμ][\w./\[\]]*|kg|g|mg|lbs?|cm|mm|mmHg|mL|fL|pg|sec|bpm|)'"/>
  <xsl:variable name="written-quantity"
      select="concat('^(?!0[0-9])((?:[&lt;>]=?|≤|≥)? ?', $decimal, ') ?', $unit-word, '$')"/>
  <xsl:variable name="written-interval"
      select="concat('^[(\[]? ?(', $decimal, ') ?(?:-|–|to) ?(', $decimal, ') ?', $unit-word, ' ?[)\]]?$')"/>
  <xsl:variable name="written-limit" select="concat('^\(? ?([&lt;>]=?|≤|≥) ?(', $decimal, ') ?', $unit-word,
      ' ?\)?$')"/>

  <!-- The first of some attributes as a number. Anything else is rejected. -->
  <func:function name="m:number">
    <xsl:param name="value"/>
    <xsl:choose>
      <xsl:when test="not(normalize-space($value))"><func:result select="''"/></xsl:when>
      <xsl:when test="$value[1]/../@nullFlavor != 'OTH'"><func:result select="m:filler($value[1])"/></xsl:when>
      <xsl:when test="re:test(string($value), $number)"><func:result select="k:take($value)"/></xsl:when>
      <xsl:otherwise>
        <func:result select="k:reject($value[1], concat('the ', local-name($value[1]/..), ' is not a number'))"/>
      </xsl:otherwise>
    </xsl:choose>
  </func:function>

  <!-- Senders that must write a number put one, mostly 0, beside the reason why there is none. -->
  <func:function name="m:filler">
    <xsl:param name="values"/>
    <func:result select="k:reject($values, 'the value is marked as absent, so what stands there is a filler')"/>
  </func:function>

  <!-- The limits of a reference range in words, such as "(3.5-5.1)" or "<130 mg/dL". Other wordings give none. -->
  <xsl:template name="written-range">
    <xsl:param name="source"/>
    <xsl:variable name="text" select="normalize-space($source)"/>
    <xsl:choose>
      <xsl:when test="re:test($text, $written-interval, 'i')">
        <xsl:attribute name="low">
          <xsl:value-of select="re:replace(normalize-space(k:take($source)), $written-interval, 'i', '\1')"/>
        </xsl:attribute>
        <xsl:attribute name="high">
          <xsl:value-of select="re:replace($text, $written-interval, 'i', '\2')"/>
        </xsl:attribute>
        <xsl:attribute name="rangeUnit">
          <xsl:value-of select="re:replace($text, $written-interval, 'i', '\3')"/>
        </xsl:attribute>
      </xsl:when>
      <xsl:when test="re:test($text, $written-limit, 'i')">
        <xsl:attribute name="{m:either(contains($text, '>') or contains($text, '≥'), 'low', 'high')}">
          <xsl:value-of select="re:replace(normalize-space(k:take($source)), $written-limit, 'i', '\2')"/>
        </xsl:attribute>
        <xsl:attribute name="rangeUnit">
          <xsl:value-of select="re:replace($text, $written-limit, 'i', '\3')"/>
        </xsl:attribute>
      </xsl:when>
    </xsl:choose>
  </xsl:template>

  <!-- The value and unit of a text that matches $written-quantity. -->
  <xsl:template name="written-quantity">
    <xsl:param name="text"/>
    <xsl:attribute name="value">
      <xsl:if test="starts-with($text, '≤')">&lt;</xsl:if>
      <xsl:if test="starts-with($text, '≥')">></xsl:if>
      <xsl:value-of select="translate(re:replace($text, $written-quantity, 'i', '\1'), '≤≥ ', '==')"/>
    </xsl:attribute>
    <xsl:attribute name="unit"><xsl:value-of select="re:replace($text, $written-quantity, 'i', '\2')"/></xsl:attribute>
  </xsl:template>

  <func:function name="m:either">
    <xsl:param name="test"/>
    <xsl:param name="yes"/>
    <xsl:param name="no"/>
    <xsl:choose>
      <xsl:when test="$test"><func:result select="$yes"/></xsl:when>
      <xsl:otherwise><func:result select="$no"/></xsl:otherwise>
    </xsl:choose>
  </func:function>

  <!-- SNOMED CT and International Patient Summary codes for "no known allergy", "no current problems" and the like. -->
  <xsl:variable name="none-known-codes" select="' 716186003 409137002 429625007 428607008 716184000 716220001
      428197003 160244002 160245001 160266009 787481004 787480003 787482006 182849000 no-known-allergies
      no-known-medication-allergies no-known-food-allergies no-known-environmental-allergies no-known-problems
      no-known-medications no-known-procedures no-known-immunizations no-allergy-info no-problem-info
      no-medication-info no-procedure-info no-immunization-info '"/>
  <xsl:variable name="none-known-words" select="concat('^(nk[dfe]?a|none|none (known|recorded|reported))\.?$|',
      '^(patient has |takes )?no ((known|current|active)\b(?!.*([,;:] *[a-z]| - [a-z]|\b(but|except)\b))|',
      '((known|current|active) )*(\w+ )?(allerg|problem|medication|immuni[sz]ation|vaccine|procedure|diagnos))')"/>

  <!-- Whether an entry of a list says that the list is empty. -->
  <func:function name="m:none-known">
    <xsl:param name="codes"/>
    <xsl:param name="label"/>
    <func:result select="$codes[normalize-space()][contains($none-known-codes, concat(' ', ., ' '))]
        or re:test(string($label), $none-known-words, 'i')"/>
  </func:function>
</xsl:stylesheet>

<?xml version="1.0" encoding="UTF-8"?>
<!-- Patients. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform" xmlns="urn:kddsem:records"
    xmlns:f="http://hl7.org/fhir" xmlns:str="http://exslt.org/strings"
    xmlns:k="urn:kddsem:mapping" xmlns:m="urn:kddsem:mapping:helpers" xmlns:func="http://exslt.org/functions"
    xmlns:re="http://exslt.org/regular-expressions" xmlns:set="http://exslt.org/sets"
    extension-element-prefixes="func" exclude-result-prefixes="f str k m re set">

  <xsl:template match="f:Patient">
    <xsl:variable name="sex" select="translate(f:gender/@value, 'FEMALOTHRUNKW', 'femalothrunkw')"/>
    <register line="{k:line(.)}" birthDate="{k:take(f:birthDate/@value)}" deathDate="{k:take(f:deceasedDateTime/@value)}"
        version="{k:take(f:meta/f:versionId/@value)}" issued="{k:take(f:meta/f:lastUpdated/@value)}"
        edition="{f:meta/f:lastUpdated/@value}">
      <xsl:call-template name="keys"/>
      <xsl:choose>
        <xsl:when test="$sex = 'female' or $sex = 'male' or $sex = 'other' or $sex = 'unknown'">
          <xsl:attribute name="sex"><xsl:value-of select="concat($sex, k:mark(f:gender/@value))"/></xsl:attribute>
        </xsl:when>
        <xsl:otherwise>
          <xsl:value-of select="k:reject(f:gender/@value, 'the gender is not female, male, other or unknown')"/>
        </xsl:otherwise>
      </xsl:choose>
      <xsl:apply-templates select="f:identifier[f:value/@value]" mode="identifier"/>
      <xsl:for-each select="f:name[(f:given | f:family | f:text)/@value]">
        <name>
          <xsl:variable name="words">
            <xsl:for-each select="f:given/@value"><xsl:value-of select="concat(k:take(.), ' ')"/></xsl:for-each>
            <xsl:value-of select="k:take((f:family | f:text[not(../f:given or ../f:family)])/@value)"/>
          </xsl:variable>
          <xsl:value-of select="normalize-space($words)"/>
        </name>
      </xsl:for-each>
      <xsl:for-each select="f:address">
        <address>
          <xsl:for-each select="(f:text | self::*[not(f:text)]/*[self::f:line or self::f:city or self::f:district
              or self::f:state or self::f:postalCode or self::f:country])/@value">
            <xsl:if test="position() > 1">, </xsl:if>
            <xsl:value-of select="k:take(.)"/>
          </xsl:for-each>
        </address>
      </xsl:for-each>
      <xsl:for-each select="f:telecom/f:value/@value">
        <telecom><xsl:value-of select="k:take(.)"/></telecom>
      </xsl:for-each>
      <xsl:call-template name="traits"/>
    </register>
  </xsl:template>

  <xsl:template match="f:identifier" mode="identifier">
    <identifier issuer="{k:take(f:system/@value)}" value="{k:take(f:value/@value)}"/>
  </xsl:template>

  <xsl:template name="traits">
    <xsl:for-each select="f:extension[contains(@url, '/us-core-race')]//*[self::f:valueCoding or self::f:coding]">
      <category line="{k:line(.)}" system="{$loinc}" code="32624-9" label="Race">
        <xsl:call-template name="trait"/>
      </category>
    </xsl:for-each>
    <xsl:for-each select="f:extension[contains(@url, '/us-core-ethnicity')]//*[self::f:valueCoding or self::f:coding]">
      <category line="{k:line(.)}" system="{$loinc}" code="69490-1" label="Ethnicity">
        <xsl:call-template name="trait"/>
      </category>
    </xsl:for-each>
    <xsl:for-each select="f:extension[contains(@url, '/us-core-birthsex')]/f:valueCode[@value = 'F' or @value = 'M']">
      <category line="{k:line(.)}" system="{$loinc}" code="76689-9" label="Sex assigned at birth">
        <answer system="2.16.840.1.113883.5.1" code="{k:take(@value)}"/>
      </category>
    </xsl:for-each>
    <xsl:for-each select="f:maritalStatus[f:coding or f:text]">
      <category line="{k:line(.)}" system="{$loinc}" code="45404-1" label="Marital status">
        <xsl:apply-templates select="." mode="answer"/>
      </category>
    </xsl:for-each>
    <xsl:for-each select="f:communication[not(f:preferred/@value = 'false')]/f:language[f:coding or f:text]">
      <category line="{k:line(.)}{k:mark(../f:preferred/@value)}" system="{$loinc}" code="54899-0"
          label="Preferred language">
        <xsl:apply-templates select="." mode="answer"/>
      </category>
    </xsl:for-each>
    <xsl:if test="k:take(f:deceasedBoolean/@value) = 'true'">
      <category line="{k:line(f:deceasedBoolean)}" system="{$snomed}" code="419099009" label="Dead"/>
    </xsl:if>
  </xsl:template>

  <xsl:template name="trait">
    <answer system="{k:take(f:system/@value)}" code="{k:take(f:code/@value)}" label="{k:take(f:display/@value)}"/>
  </xsl:template>
</xsl:stylesheet>
